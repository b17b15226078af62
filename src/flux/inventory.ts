import { isRecord, type KubeObject, valuesAt } from '../kube/object.ts';
import { makeRef, type Ref } from '../kube/ref.ts';

/** Reads `<namespace>_<name>_<group>_<Kind>`. In RBAC names, `__` stands for a colon. */
export function parseInventoryId(id: string): Ref | undefined {
  const parts = id.split('_');
  const kind = parts.pop();
  const group = parts.pop();
  const name = parts.length === 2 ? parts[1] : parts.slice(1).join('_').replaceAll('__', ':');
  return kind && name ? makeRef(kind, parts[0], name, group) : undefined;
}

/** What a Kustomization, HelmRelease, ResourceSet or FluxInstance last applied. */
export function inventoryOf(object: KubeObject): Ref[] {
  return valuesAt(object, 'status.inventory.entries')
    .map((entry) => (isRecord(entry) && typeof entry.id === 'string' ? parseInventoryId(entry.id) : undefined))
    .filter((ref) => ref !== undefined);
}

/** With `spec.kubeConfig`, all that the object applies and checks lives in another cluster. */
export const isRemote = (object: KubeObject): boolean => valuesAt(object, 'spec.kubeConfig').length > 0;
