// Builds dist/ without disturbing a product that is running from it.
import { mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build } from 'esbuild';
import { bundleOptions } from './bundle-options.ts';
import { bundledPackages, formatNotices, NOTICES_FILE } from './bundled-packages.ts';
import { compileTemplates } from './templates.ts';

const DIST = 'dist';
const isEntry = (name: string) => name === 'main.js' || name === 'kubectl-complete.js';

function replaceFile(name: string, contents: Uint8Array): void {
  const draft = join(DIST, `.${name}.${process.pid}`);
  writeFileSync(draft, contents, { mode: isEntry(name) ? 0o755 : 0o644 });
  renameSync(draft, join(DIST, name));
}

compileTemplates();
const { outputFiles, metafile } = await build({
  ...bundleOptions,
  entryPoints: ['src/cli/main.ts', 'src/cli/kubectl-complete.ts'],
  outdir: DIST,
  splitting: true,
  chunkNames: '[name]-[hash]',
  write: false,
});
const files = new Map(outputFiles.map(({ path, contents }) => [basename(path), contents]));
files.set(NOTICES_FILE, Buffer.from(formatNotices(bundledPackages(metafile))));

mkdirSync(DIST, { recursive: true });
const entriesLast = [...files].sort(([a], [b]) => Number(isEntry(a)) - Number(isEntry(b)));
for (const [name, contents] of entriesLast) replaceFile(name, contents);

// A running product may still load the chunks of an earlier build, so only installing and packing remove them.
if (process.argv.includes('--clean')) {
  for (const name of readdirSync(DIST)) if (!files.has(name)) rmSync(join(DIST, name), { force: true });
}
