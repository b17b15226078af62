// Precompiles templates/ into one module, so that the product carries no template files and no Handlebars compiler.
import { readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { transformSync } from 'esbuild';
import Handlebars from 'handlebars';

const ROOT = join(import.meta.dirname, '..');
const OUTPUT = join(ROOT, 'src/report/templates.generated.ts');

const filesIn = (folder: string, extension: string): [name: string, text: string][] =>
  readdirSync(join(ROOT, 'templates', folder))
    .filter((file) => file.endsWith(extension))
    .sort()
    .map((file) => [basename(file, extension), readFileSync(join(ROOT, 'templates', folder, file), 'utf8')]);

function precompiled(folder: string, options: PrecompileOptions): string {
  const entries = filesIn(folder, '.hbs').map(
    ([name, text]) =>
      `${JSON.stringify(name)}: ${Handlebars.precompile(text, { ...options, strict: true, knownHelpersOnly: true, preventIndent: true })}`,
  );
  return `{\n${entries.join(',\n')}\n}`;
}

function minified(loader: 'css' | 'js'): string {
  const source = filesIn('page', `.${loader}`).map(([, text]) => text);
  return JSON.stringify(transformSync(source.join('\n'), { loader, minify: true }).code.trim());
}

export function compileTemplates(): void {
  const escapers = { text: true, cell: true, code: true, fence: true };
  const module = [
    '// @ts-nocheck Written by scripts/templates.ts.',
    `export const HTML: Record<string, object> = ${precompiled('html', {})};`,
    `export const MARKDOWN: Record<string, object> = ${precompiled('markdown', { noEscape: true, knownHelpers: escapers })};`,
    `export const STYLE: string = ${minified('css')};`,
    `export const SCRIPT: string = ${minified('js')};`,
  ];
  // A test may be importing the module while a build rewrites it.
  const partial = `${OUTPUT}.${process.pid}`;
  writeFileSync(partial, `${module.join('\n')}\n`);
  renameSync(partial, OUTPUT);
}
