import { posix } from 'node:path';
import { conditionsOf } from '../kube/conditions.ts';
import { lastSeen } from '../kube/events.ts';
import { isKube } from '../kube/kinds.ts';
import type { KubeObject } from '../kube/object.ts';
import { compareText } from '../kube/ref.ts';
import { formatTime, parseTime } from '../kube/time.ts';
import { UserError } from '../kube/user-error.ts';
import { type Facts, SnapshotBuilder } from './builder.ts';
import { type Input, openInputs } from './input/files.ts';
import { Budget } from './input/limits.ts';
import { isManifest, readBundle } from './read-bundle.ts';
import { type Reading, readLoose, WORKING_COMMAND } from './read-loose.ts';
import type { Snapshot } from './snapshot.ts';

interface ReadOptions {
  /** When loose files were taken. The default is the newest time in them. */
  at?: string;
  patterns?: string[];
}

/** A time without a zone is UTC, so that the report does not depend on where it is made. */
function parseAt(at: string): string {
  const [, date, clock = '00:00', zone = 'Z'] =
    at.trim().match(/^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/i) ?? [];
  const time = parseTime(`${date}T${clock}${zone}`);
  if (date && time !== undefined && formatTime(Date.parse(date)).startsWith(date)) return formatTime(time);
  throw new UserError(`--at needs a time such as 2026-09-14T10:00:00Z, not "${at}".`);
}

function newestTimeOf(object: KubeObject): number {
  const times = [
    object.metadata.creationTimestamp,
    ...conditionsOf(object).map((condition) => condition.lastTransitionTime),
    isKube(object, 'Lease') && object.spec?.renewTime,
  ];
  return times.reduce(
    (newest, time) => Math.max(newest, parseTime(time) ?? 0),
    isKube(object, 'Event') ? lastSeen(object) : 0,
  );
}

/** Where two inputs hold the same path, evidence needs the input's name to tell them apart. */
function withDistinctPaths(inputs: Input[]): Input[] {
  const paths = inputs.flatMap(({ files }) => files.map(({ path }) => path));
  const clash = inputs.length > 1 && new Set(paths).size < paths.length;
  return inputs.map((input) => {
    const prefixed = (path: string) => (input.isCollection ? posix.join(input.name, path) : input.name);
    const files = input.files.map(({ path, data }) => ({ path: clash ? prefixed(path) : path, data }));
    return { ...input, files: files.sort((a, b) => compareText(a.path, b.path)) };
  });
}

function readAll(inputs: Input[], at: string | undefined, reading: Reading): Facts {
  const bundles = inputs.flatMap((input) => input.files.filter(isManifest).map((manifest) => ({ input, manifest })));
  const [bundle, another] = bundles;
  if (bundle && another) {
    const names = [...new Set(bundles.map(({ input }) => input.name))].join(' and ');
    throw new UserError(`There are ${bundles.length} bundles in ${names}. Name one of them, or compare two with diff.`);
  }
  const facts = bundle && readBundle(bundle.input, bundle.manifest, reading);
  const loose = withDistinctPaths(inputs.filter((input) => input !== bundle?.input));
  const objects = loose.flatMap((input) => readLoose(input, reading));
  if (facts) {
    if (at) reading.warnings.push('--at is ignored: a bundle carries its own time.');
    return facts;
  }
  if (objects.length === 0) {
    const names = inputs.map(({ name }) => name).join(', ');
    throw new UserError(
      `There are no Kubernetes objects in ${names}. Give a bundle, or the output of: ${WORKING_COMMAND}`,
    );
  }
  const newest = objects.reduce((time, object) => Math.max(time, newestTimeOf(object)), 0);
  if (!at && newest === 0) reading.warnings.push('These objects carry no times. Were they taken from a cluster?');
  return { origin: 'files', at: at ?? formatTime(newest) };
}

/** Reads a bundle in any wrapping, or the output of kubectl. Nothing is written to disk, and all passes the gate. */
export async function readInputs(
  args: string[],
  options: ReadOptions = {},
): Promise<{ snapshot: Snapshot; warnings: string[] }> {
  const at = options.at === undefined ? undefined : parseAt(options.at);
  const reading: Reading = { builder: new SnapshotBuilder(options), budget: new Budget(), warnings: [] };
  const facts = readAll(await openInputs(args, reading.budget), at, reading);
  return { snapshot: reading.builder.finish(facts), warnings: reading.warnings };
}
