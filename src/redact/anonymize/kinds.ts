import { inventoryOf } from '../../flux/inventory.ts';
import { isFluxGroup, isFluxObject } from '../../flux/kinds.ts';
import { isBuiltInGroup, isKube } from '../../kube/kinds.ts';
import type { KubeObject } from '../../kube/object.ts';
import { refOf } from '../../kube/ref.ts';
import type { Names } from './names.ts';

/** Kinds are not the user's names, so they and their plurals stay. */
export function keepKinds(names: Names, objects: KubeObject[], served: { kind: string; plural: string }[]): void {
  const keep = ({ kind, group = '' }: { kind: string; group?: string }) =>
    names.keepKind(kind, !isBuiltInGroup(group) && !isFluxGroup(group));
  for (const object of objects) {
    keep(refOf(object));
    if (isFluxObject(object)) inventoryOf(object).forEach(keep);
    if (!isKube(object, 'CustomResourceDefinition')) continue;
    keep({ kind: `${object.spec?.names?.kind}`, group: `${object.spec?.group}` });
    names.keepWord(`${object.spec?.names?.plural}`);
  }
  for (const { kind, plural } of served) {
    names.keepKind(kind, false);
    names.keepWord(plural);
  }
}
