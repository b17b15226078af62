// Runs the bundled product on a sample, then saves the bytecode of all that ran. Usage: warm-up.ts PRODUCT_FILE
import { once } from 'node:events';
import { renameSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { loadCompiled } from '../src/cli/compiled.ts';

const { script, cachePath, run } = loadCompiled(resolve(process.argv[2] ?? ''));
for (const format of ['text', 'markdown', 'html']) {
  process.argv.splice(2, Infinity, 'analyze', 'samples/helm-upgrade-timed-out.tar.gz', '--format', format);
  run();
  await once(process, 'beforeExit');
}
writeFileSync(`${cachePath}.${process.pid}`, script.createCachedData());
renameSync(`${cachePath}.${process.pid}`, cachePath);
