// Times the whole job on a generated fleet, beside the commands that an engineer would run by hand.
// Usage: npm run bench -- [--apps 1000] [--shape typical|chain|broken] [--rounds 3] [--alone]
import { ok } from 'node:assert';
import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { gunzipSync } from 'node:zlib';
import type { Report } from '../../src/analyze/report.ts';
import { startControlPlane } from '../control-plane/control-plane.ts';
import { run } from '../control-plane/process.ts';
import { FAILURE_LINE, generateFleet, SHAPES } from './fleet.ts';
import { type Measurement, measure, median } from './measure.ts';
import { seed } from './seed.ts';

const PRODUCT = resolve(process.env.FLUX_SNAPSHOT || 'dist/main.js');
const KINDS = 'ks,hr,helmchart,helmrepo,gitrepo,ocirepo,deploy,rs,sts,jobs,pods,events,ns';
const BY_HAND = [
  'flux get all -A > status.txt',
  'flux events -A > events.txt',
  'flux logs -A > logs.txt',
  `kubectl get ${KINDS} -A -o json > objects.json`,
  'tar czf by-hand.tar.gz *.txt objects.json',
].join(' && ');
const START_UP_ROUNDS = 9;

const { values } = parseArgs({
  options: {
    apps: { type: 'string', default: '1000' },
    shape: { type: 'string', default: 'typical' },
    rounds: { type: 'string', default: '3' },
    alone: { type: 'boolean', default: false },
  },
});
const [apps, rounds] = [Number(values.apps), Number(values.rounds)];
const shape = Object.entries(SHAPES).find(([name]) => name === values.shape)?.[1];
if (!shape || !(apps >= 1 && rounds >= 1)) {
  console.error(`--apps and --rounds take positive numbers, and --shape one of ${Object.keys(SHAPES).join(', ')}.`);
  process.exit(2);
}

const plane = await startControlPlane();

/** The commands take turns, so that a busy spell of the machine hits them alike. */
async function race(commands: Record<string, string[]>, turns: number): Promise<Map<string, Measurement[]>> {
  const results = new Map(Object.keys(commands).map((name): [string, Measurement[]] => [name, []]));
  for (let turn = 0; turn < turns; turn++) {
    for (const [name, command] of Object.entries(commands)) {
      results.get(name)?.push(await measure(command, plane.dir, plane.env));
    }
  }
  for (const [name, runs] of results) {
    const [seconds, peak] = [median(runs, 'seconds').toFixed(2), median(runs, 'peakMiB').toFixed(0)];
    console.log(`${name.padEnd(20)} ${seconds.padStart(7)} s ${peak.padStart(6)} MiB`);
  }
  return results;
}

/** A fast run counts only if it found the cause and kept the evidence. */
async function checkedBundle(folder: string): Promise<{ path: string; bytes: number }> {
  const path = join(folder, readdirSync(folder).find((name) => name.endsWith('.tar.gz')) ?? '');
  const archive = readFileSync(path);
  const contents = gunzipSync(archive);
  for (const text of [FAILURE_LINE, `"app-${apps - 1}"`]) ok(contents.includes(text), `the bundle lacks ${text}`);
  const { findings }: Report = JSON.parse(await run(PRODUCT, ['analyze', path, '--format', 'json']));
  ok(findings[0]?.cause.kind === 'Deployment', `the first finding is "${findings[0]?.title}"`);
  return { path, bytes: archive.length };
}

const { objects, logs } = generateFleet(apps, shape);
console.log(`${apps} apps (${values.shape}), ${objects.length} objects, median of ${rounds}`);
await seed(plane, objects.splice(0));
for (const [name, text] of logs) plane.logs.set(name, text);

const results = await race(
  { 'flux-snapshot': [PRODUCT], ...(!values.alone && { 'by hand': ['sh', '-c', BY_HAND] }) },
  rounds,
);
const [ours = [], byHand] = results.values();
const bundle = await checkedBundle(ours[0]?.cwd ?? '');
const requests = plane.auditLog().filter(({ userAgent }) => userAgent?.startsWith('kubectl-flux-snapshot')).length;
await race({ 'analyze its bundle': [PRODUCT, 'analyze', bundle.path] }, rounds);
console.log(`bundle ${(bundle.bytes / 1e6).toFixed(1)} MB, ${Math.round(requests / rounds)} requests`);
if (byHand) console.log(`${(median(ours, 'seconds') / median(byHand, 'seconds')).toFixed(2)} x by hand`);

const [sample = ''] = readdirSync('samples').filter((name) => name.endsWith('.tar.gz'));
const startUps = {
  'empty Node': [process.execPath, '-e', ''],
  '--help': [PRODUCT, '--help'],
  'analyze a sample': [PRODUCT, 'analyze', resolve('samples', sample)],
};
await race(startUps, START_UP_ROUNDS);
await plane.stop();
