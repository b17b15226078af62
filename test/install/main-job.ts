import { readdirSync, readFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import * as assert from 'uvu/assert';
import { execute } from '../../scripts/control-plane/process.ts';
import { kustomization, namespace } from '../../scripts/record/manifests.ts';
import { tempFolder } from '../support/product.ts';

export const stageIncident = (plane) => plane.apply(namespace('flux-system'), kustomization('shop', { suspend: true }));

/** Runs an installed product with no arguments, and checks that it finds the incident and writes its three files. */
export async function assertMainJob(command, args, env, cwd = tempFolder()) {
  const { code, stderr } = await execute(command, args, { env, cwd });
  assert.is(code, 0, stderr);
  const written = readdirSync(cwd).filter((name) => name.startsWith('flux-snapshot-'));
  assert.equal(written.map(extname).sort(), ['.gz', '.html', '.md']);
  const page = written.find((name) => name.endsWith('.html'));
  assert.match(readFileSync(join(cwd, page), 'utf8'), 'flux-system/shop');
}
