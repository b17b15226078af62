import * as assert from 'uvu/assert';
import { readInputs } from '../../src/bundle/read.ts';
import { idOf, refOf } from '../../src/kube/ref.ts';
import { runProduct } from '../support/product.ts';

/** A bundle as the analyzer reads it, with its objects as `Kind/namespace/name`. */
export async function openBundle(path) {
  const { snapshot, warnings } = await readInputs([path], {});
  assert.equal(warnings, []);
  const ids = snapshot.files.flatMap(({ objects }) => objects.map(refOf).map(idOf));
  const coverageOf = (kind, namespace) =>
    snapshot.coverage.find((list) => list.kind === kind && list.namespace === namespace);
  const logOf = (pod) => snapshot.logs.find((log) => log.pod === pod && !log.previous);
  return { ...snapshot, path, ids, coverageOf, logOf };
}

export async function collectBundle(env, args = []) {
  const { code, stderr, cwd } = await runProduct(['collect', '-o', 'bundle.tar.gz', ...args], { env });
  assert.is(code, 0, stderr);
  return { ...(await openBundle(`${cwd}/bundle.tar.gz`)), stderr };
}

export async function reportOn(path) {
  const { code, stdout, stderr } = await runProduct(['analyze', path, '--format', 'json']);
  assert.is(code, 0, stderr);
  return JSON.parse(stdout);
}
