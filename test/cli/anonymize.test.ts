import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { packBundle } from '../../src/bundle/write.ts';
import { fileWith, OBJECTS, read, snapshotOf } from '../bundle/fixture.ts';
import { runProduct } from '../support/product.ts';

const bundle = await packBundle(snapshotOf(OBJECTS));

test('writes the copy and, apart from it, the map back', async () => {
  const args = ['anonymize', fileWith(bundle), '-o', 'public.tar.gz'];
  const { code, stderr, cwd } = await runProduct(args);
  assert.is(code, 0, stderr);
  assert.match(stderr, /public\.names\.json: keep it private[\s\S]*best effort/);
  assert.ok((await read(readFileSync(join(cwd, 'public.tar.gz')))).snapshot.anonymized);
  const map = join(cwd, 'public.names.json');
  assert.ok(Object.values(JSON.parse(readFileSync(map, 'utf8')).objects).includes('Kustomization/shop/billing'));
  assert.is(statSync(map).mode & 0o777, 0o600);

  await runProduct(args, { cwd });
  assert.equal(
    readdirSync(cwd),
    ['public-2.names.json', 'public.names.json', 'public.tar.gz'],
    'the first map is kept',
  );
});

test('works in a pipe', async () => {
  const { bytes, cwd } = await runProduct(['anonymize', '-', '-o', '-'], { input: bundle });
  assert.ok((await read(bytes)).snapshot.anonymized);
  assert.match(readdirSync(cwd).join(), /^flux-snapshot-(?!.*acme).*\.names\.json$/);
});

test('needs -o, and never writes over its input', async () => {
  const input = fileWith(bundle);
  const [without, over] = await Promise.all([
    runProduct(['anonymize', input]),
    runProduct(['anonymize', input, '-o', input]),
  ]);
  assert.equal([without.code, over.code], [2, 2]);
  assert.match(without.stderr, /output/);
  assert.match(over.stderr, /it is an input/);
  assert.ok(readFileSync(input).equals(bundle));
});

test.run();
