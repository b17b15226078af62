import type { KubeObject } from '../../kube/object.ts';
import { kubectl, sh } from './commands.ts';

/** Removes one finalizer, and fails if the list has changed since the snapshot. */
export function removeFinalizer(object: KubeObject, finalizer: string): string {
  const path = `/metadata/finalizers/${Math.max(0, object.metadata.finalizers?.indexOf(finalizer) ?? 0)}`;
  const patch = [
    { op: 'test', path, value: finalizer },
    { op: 'remove', path },
  ];
  return kubectl('patch', object, sh`--type=json -p ${JSON.stringify(patch)}`);
}
