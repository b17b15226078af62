import Handlebars from 'handlebars/runtime.js';

type Helpers = Record<string, (value: string) => string>;

/** Fills the named template of a precompiled set, with the others as its partials. */
export function fill(templates: Record<string, object>, name: string, view: object, helpers: Helpers = {}): string {
  const partials = Object.fromEntries(Object.entries(templates).map(([key, spec]) => [key, Handlebars.template(spec)]));
  const template = partials[name];
  if (!template) throw new Error(`There is no template named ${name}.`);
  return template(view, { partials, helpers });
}
