import { idOf, refOf } from '../kube/ref.ts';
import { keepKinds } from '../redact/anonymize/kinds.ts';
import { Names } from '../redact/anonymize/names.ts';
import { type Visitor, walker } from '../redact/anonymize/walk.ts';
import { SnapshotBuilder } from './builder.ts';
import type { Snapshot } from './snapshot.ts';

const objectsOf = ({ files }: Snapshot) => files.flatMap(({ objects }) => objects);

function visit(snapshot: Snapshot, visitor: Visitor) {
  const { files: _files, logs, at, origin, kubernetesVersion, ...lists } = snapshot;
  const walk = walker(visitor);
  return {
    ...walk.value(lists),
    facts: { at, origin, kubernetesVersion },
    objects: objectsOf(snapshot).map(walk.object),
    logs: logs
      .filter(({ role }) => role === 'controller')
      .map(({ source: _source, text, ...log }) => ({ ...walk.value(log), text: walk.log(text) })),
  };
}

/** A copy with the user's names replaced and without workload logs. `names` is the text of the map back. */
export function anonymizeSnapshot(original: Snapshot): { snapshot: Snapshot; names: string } {
  const names = new Names();
  keepKinds(names, objectsOf(original), original.served);
  visit(original, { name: names.learnName, prose: names.learnProse });
  const { objects, logs, index, absent, coverage, gaps, facts, ...renamedFacts } = visit(original, names);

  const builder = new SnapshotBuilder();
  builder.addObjects(objects);
  for (const log of logs) builder.addLog(log);
  for (const ref of index) builder.addIndexed(ref);
  for (const ref of absent) builder.addAbsent(ref);
  for (const entry of coverage) builder.addCoverage(entry);
  for (const gap of gaps) builder.addGap(gap);
  if (logs.length < original.logs.length) {
    builder.addGap({ what: 'application logs', why: 'an anonymized bundle leaves them out' });
  }

  const originalIds = objectsOf(original).map((object) => idOf(refOf(object)));
  const renamed = objects.map((object, at) => [idOf(refOf(object)), originalIds[at]]);
  const map = {
    note: 'The real names behind an anonymized flux-snapshot bundle. Keep this file private.',
    ...(original.cluster && { cluster: original.cluster }),
    words: names.mapBack(),
    objects: Object.fromEntries(renamed.filter(([id, before]) => id !== before && !id?.startsWith('Event/'))),
  };
  return {
    snapshot: builder.finish({ ...renamedFacts, ...facts, anonymized: true }),
    names: `${JSON.stringify(map, null, 2)}\n`,
  };
}
