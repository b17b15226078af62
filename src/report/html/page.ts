import { createHash } from 'node:crypto';
import { isRecord } from '../../kube/object.ts';
import { printable } from '../../kube/printable.ts';
import { fill } from '../handlebars.ts';
import { HTML, SCRIPT, STYLE } from '../templates.generated.ts';

const hashOf = (source: string): string => `'sha256-${createHash('sha256').update(source).digest('base64')}'`;

/** Handlebars escapes markup, but lets control characters and bidi overrides through. */
function withPrintableText(value: unknown): unknown {
  if (typeof value === 'string') return /^[ -~]*$/.test(value) ? value : printable(value);
  if (Array.isArray(value)) return value.map(withPrintableText);
  if (!isRecord(value)) return value;
  const copy: Record<string, unknown> = {};
  for (const key in value) copy[key] = withPrintableText(value[key]);
  return copy;
}

/** One file, whose policy lets the browser run its own style and script and load nothing. */
export function page(template: string, view: object): string {
  const policy = [
    "default-src 'none'",
    `style-src ${hashOf(STYLE)}`,
    `script-src ${hashOf(SCRIPT)}`,
    'img-src data:',
    "base-uri 'none'",
    "form-action 'none'",
  ].join('; ');
  return fill(HTML, template, { view: withPrintableText(view), policy, style: STYLE, script: SCRIPT });
}
