import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { run } from '../../scripts/control-plane/process.ts';
import { sha256Of } from '../../scripts/release/archive.ts';
import { hostPlatform } from '../../scripts/release/platforms.ts';
import { buildRelease } from '../../scripts/release/release.ts';
import { suiteWithControlPlane } from '../support/control-plane.ts';
import { tempFolder } from '../support/product.ts';
import { assertMainJob, stageIncident } from './main-job.ts';

const release = tempFolder();
const unpacked = tempFolder();
const executable = join(unpacked, 'flux-snapshot');
const read = (name) => readFileSync(join(release, name), 'utf8');
const krewPlatform = () => parse(read('krew-manifest.yaml')).spec.platforms[0];
const archive = () => join(release, basename(krewPlatform().uri));

const test = suiteWithControlPlane('the released executable', async (plane) => {
  await stageIncident(plane);
  await buildRelease(release, [hostPlatform()], 'https://downloads.invalid/v1/');
  await run('tar', ['-xzf', archive(), '-C', unpacked]);
});

test('is what the checksums and both manifests describe', () => {
  const sha256 = sha256Of(archive());
  const url = `https://downloads.invalid/v1/${basename(archive())}`;
  assert.is(read('checksums.txt'), `${sha256}  ${basename(archive())}\n`);
  assert.equal(krewPlatform(), { selector: { matchLabels: hostPlatform() }, uri: url, sha256, bin: 'flux-snapshot' });
  assert.equal(parse(read('flux-plugin.yaml')).versions[0].platforms, [
    { ...hostPlatform(), url, checksum: `sha256:${sha256}` },
  ]);
});

test('comes with its own licence and those of all that it contains', () => {
  assert.match(readFileSync(join(unpacked, 'LICENSE'), 'utf8'), 'Apache License');
  const notices = readFileSync(join(unpacked, 'THIRD-PARTY-LICENSES.txt'), 'utf8');
  const { components } = JSON.parse(read('sbom.cdx.json'));
  for (const { name, version } of components) assert.match(notices, `# ${name} ${version} (`);
  for (const name of ['bun', 'yargs', 'handlebars']) assert.match(notices, `# ${name} `);
  assert.not.match(notices, 'ships no licence text');
});

test('does the main job with no Node, and takes neither code nor settings from the current folder', async ({
  plane,
}) => {
  const cwd = tempFolder();
  const marker = join(cwd, 'code-was-run');
  const script = `require('node:fs').writeFileSync(${JSON.stringify(marker)}, '');`;
  const traps = {
    'preload.cjs': script,
    'bunfig.toml': 'preload = ["./preload.cjs"]',
    '.env': 'KUBECONFIG=/nonexistent/kubeconfig',
    'node_modules/supports-color/index.js': script,
  };
  const HOME = tempFolder();
  const write = (path, text) => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  };
  for (const [name, text] of Object.entries(traps)) write(join(cwd, name), text);
  write(join(HOME, '.kube', 'config'), readFileSync(plane.env.KUBECONFIG));

  await assertMainJob(executable, [], { HOME, PATH: '' }, cwd);
  assert.not(existsSync(marker));
});

test.run();
