// Writes objects straight into etcd. The API would take minutes, and would reset their status and uids.
import { isFluxGroup } from '../../src/flux/kinds.ts';
import type { KubeObject } from '../../src/kube/object.ts';
import { groupOf, pathOf } from '../../src/kube/ref.ts';
import type { ControlPlane } from '../control-plane/control-plane.ts';
import { until } from '../control-plane/process.ts';

const BATCH = 500;

const base64 = (text: string) => Buffer.from(text).toString('base64');

function keyOf({ apiVersion, kind, metadata }: KubeObject): string {
  const plural = `${kind.toLowerCase().replace(/y$/, 'ie')}s`;
  const group = groupOf(apiVersion);
  const folder = isFluxGroup(group) ? `${group}/${plural}` : kind === 'Service' ? 'services/specs' : plural;
  return `/registry/${folder}/${pathOf(metadata)}`;
}

export async function seed(plane: ControlPlane, objects: KubeObject[]): Promise<void> {
  for (let start = 0; start < objects.length; start += BATCH) {
    const success = objects
      .slice(start, start + BATCH)
      .map((object) => ({ requestPut: { key: base64(keyOf(object)), value: base64(JSON.stringify(object)) } }));
    const reply = await fetch(`${plane.etcdUrl}/v3/kv/txn`, { method: 'POST', body: JSON.stringify({ success }) });
    const answer = await reply.text();
    if (!reply.ok) throw new Error(`etcd refused the objects: ${answer}`);
  }
  // A consistent list waits for the server's cache to catch up.
  await until('the API server to see the objects', () =>
    plane.kubectl(['get', 'kustomizations,helmreleases,pods', '-n', 'default']).then(
      () => true,
      () => false,
    ),
  );
}
