import { refusedObject } from '../../flux/messages.ts';
import { labelOf, type Ref } from '../../kube/ref.ts';
import type { ErrorCase } from './known-error.ts';

export const APPLIERS = ['Kustomization', 'HelmRelease', 'ResourceSet', 'FluxInstance'] as const;

export function targetOf({ cluster, error, object }: ErrorCase): Ref | undefined {
  const [, name, kind] = error.match(/cannot patch "([^"]{1,253})" with kind (\w+)/) ?? [];
  const ref =
    refusedObject(error) ??
    (name && kind ? { kind, name, namespace: object.spec?.targetNamespace ?? object.metadata.namespace } : undefined);
  return ref && cluster.resolve(ref);
}

export const nameOf = (errorCase: ErrorCase) => {
  const target = targetOf(errorCase);
  return target ? labelOf(target) : 'one of its objects';
};
