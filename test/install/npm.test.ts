import { cpSync, readdirSync, symlinkSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import * as assert from 'uvu/assert';
import { execute, run } from '../../scripts/control-plane/process.ts';
import { suiteWithControlPlane } from '../support/control-plane.ts';
import { tempFolder } from '../support/product.ts';
import { assertMainJob, stageIncident } from './main-job.ts';

const test = suiteWithControlPlane('npm install -g', stageIncident);

// As in a user's shell: without the checkout's tools and settings, which `npm test` adds.
const userEnv = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_(local_)?prefix)/.test(name)),
  ),
  PATH: process.env.PATH.split(delimiter)
    .filter((folder) => !folder.includes('node_modules'))
    .join(delimiter),
};
const npm = (args, cwd) => run('npm', [...args, '--no-audit', '--no-fund', '--prefer-offline'], { cwd, env: userEnv });

function copyOfCheckout() {
  const copy = tempFolder();
  const generated = ['.git', 'node_modules', 'dist', 'release'];
  for (const name of readdirSync('.').filter((entry) => !generated.includes(entry))) {
    cpSync(name, join(copy, name), { recursive: true });
  }
  return copy;
}

async function assertInstalls(plane, source) {
  const prefix = tempFolder();
  await npm(['install', '--global', '--prefix', prefix, source], tempFolder());
  const env = { ...plane.env, PATH: [join(prefix, 'bin'), plane.env.PATH].join(delimiter) };

  await assertMainJob('kubectl', ['flux-snapshot'], env);
  await assertMainJob('flux-snapshot', [], env);
  assert.match(await run('kubectl', ['flux-snapshot', '--help'], { env }), 'kubectl flux-snapshot analyze');
  assert.match(await run('flux-snapshot', ['--help'], { env }), /^ +flux-snapshot analyze/m);
  const completed = await execute('kubectl', ['__complete', 'flux-snapshot', 'ana'], { env });
  assert.match(completed.stdout, /^analyze\t/);
}

test('of the packed tarball gives a working plugin', async ({ plane }) => {
  const copy = copyOfCheckout();
  symlinkSync(resolve('node_modules'), join(copy, 'node_modules'));
  const destination = tempFolder();
  await npm(['pack', '--pack-destination', destination], copy);
  await assertInstalls(plane, join(destination, readdirSync(destination)[0]));
});

test('of a Git URL gives a working plugin', async ({ plane }) => {
  const cwd = copyOfCheckout();
  const env = { PATH: process.env.PATH };
  await run('git', ['init'], { cwd, env });
  await run('git', ['add', '--all'], { cwd, env });
  await run('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', 'commit', '-m', 'Copy'], { cwd, env });
  await assertInstalls(plane, `git+${pathToFileURL(cwd)}`);
});

test.run();
