// Builds dist/ without disturbing a product that is running from it.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type BuildOptions, build, type Plugin } from 'esbuild';
import { bytecodePathOf } from '../src/cli/compiled.ts';
import { bundleOptions } from './bundle-options.ts';
import { bundledPackages, formatNotices, NOTICES_FILE } from './bundled-packages.ts';
import { compileTemplates } from './templates.ts';

const DIST = 'dist';
const CLIENT = '@kubernetes/client-node/dist/config.js';

/** Only CommonJS can be loaded with saved bytecode. Its modules still run on first use. */
const COMMON_JS: BuildOptions = {
  format: 'cjs',
  supported: { 'dynamic-import': false },
  define: { 'import.meta.url': 'moduleUrl' },
  banner: { js: "'use strict'; const moduleUrl = require('node:url').pathToFileURL(__filename).href;" },
};

/** The Kubernetes client is a file of its own, so that `analyze` never reads it. */
const clientIn = (file: string): Plugin => ({
  name: 'client-apart',
  setup: ({ onResolve }) => onResolve({ filter: /^@kubernetes\// }, () => ({ path: `./${file}`, external: true })),
});

/** The name holds a hash of the code, so that no bytecode can outlive its source. */
const fileFor = (stem: string, code: string) =>
  `${stem}-${createHash('sha256').update(code).digest('hex').slice(0, 12)}.cjs`;

/** esbuild escapes strings but not patterns, and one wide character doubles the size of the whole source in memory. */
const asAscii = (code: string) =>
  code.replace(/[\u0080-\uffff]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);

async function bundle(entry: string, options: BuildOptions) {
  const { outputFiles, metafile } = await build({
    ...bundleOptions,
    ...options,
    entryPoints: [entry],
    metafile: true,
    write: false,
  });
  return { text: asAscii(outputFiles.map(({ text }) => text).join('')), packages: bundledPackages(metafile) };
}

const written = new Set<string>();
function replaceFile(name: string, text: string): void {
  const draft = join(DIST, `.${name}.${process.pid}`);
  writeFileSync(draft, text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  renameSync(draft, join(DIST, name));
  written.add(name);
}

compileTemplates();
const client = await bundle(CLIENT, COMMON_JS);
const clientFile = fileFor('kubernetes-client', client.text);
const plugins = [...bundleOptions.plugins, clientIn(clientFile)];
const product = await bundle('src/cli/main.ts', { ...COMMON_JS, plugins });
const productFile = fileFor('product', product.text);
const packages = new Map(
  [...product.packages, ...client.packages].map((each) => [`${each.name} ${each.version}`, each]),
);

mkdirSync(DIST, { recursive: true });
replaceFile(NOTICES_FILE, formatNotices([...packages.values()]));
replaceFile(clientFile, client.text);
replaceFile(productFile, product.text);
const compiled = [productFile, clientFile];
execFileSync(
  process.execPath,
  ['--import', 'tsx', 'scripts/save-bytecode.ts', ...compiled.map((name) => join(DIST, name))],
  {
    stdio: 'inherit',
  },
);
for (const name of compiled) written.add(bytecodePathOf(name));

// Node starts a CommonJS file sooner than a module.
replaceFile('package.json', '{ "type": "commonjs" }\n');
const launcher = { ...COMMON_JS, define: { ...COMMON_JS.define, PRODUCT_FILE: JSON.stringify(productFile) } };
replaceFile('main.js', (await bundle('src/cli/launch.ts', launcher)).text);
replaceFile('kubectl-complete.js', (await bundle('src/cli/kubectl-complete.ts', launcher)).text);

// A running product may still load the files of an earlier build, so only installing and packing remove them.
if (process.argv.includes('--clean')) {
  for (const name of readdirSync(DIST)) if (!written.has(name)) rmSync(join(DIST, name), { force: true });
}
