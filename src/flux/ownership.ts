import type { KubeObject } from '../kube/object.ts';
import type { Ref } from '../kube/ref.ts';
import { type FluxKind, fluxRef } from './kinds.ts';

const ownerLabels = (kind: FluxKind, prefix: string) => ({
  kind,
  name: `${prefix}/name`,
  namespace: `${prefix}/namespace`,
});

/** The labels that each applier puts on its objects, the most direct first. */
const OWNER_LABELS = [
  ownerLabels('HelmRelease', 'helm.toolkit.fluxcd.io'),
  ownerLabels('FluxInstance', 'fluxcd.controlplane.io'),
  ownerLabels('ResourceSet', 'resourceset.fluxcd.controlplane.io'),
  ownerLabels('Kustomization', 'kustomize.toolkit.fluxcd.io'),
];

/** Every Flux object that the labels name as having applied this one. */
export function managersOf({ metadata: { labels } }: KubeObject): Ref[] {
  const managers: Ref[] = [];
  for (const keys of OWNER_LABELS) {
    const name = labels?.[keys.name];
    if (name) managers.push(fluxRef(keys.kind, labels[keys.namespace], name));
  }
  return managers;
}

export const managerOf = (object: KubeObject): Ref | undefined => managersOf(object)[0];

const SWITCHES = {
  prune: 'kustomize.toolkit.fluxcd.io/prune',
  reconcile: 'kustomize.toolkit.fluxcd.io/reconcile',
  ssa: 'kustomize.toolkit.fluxcd.io/ssa',
};

/** Reads a switch such as `prune` or `ssa`, which kustomize-controller takes from a label or an annotation. */
export function kustomizeSwitch({ metadata }: KubeObject, name: keyof typeof SWITCHES): string | undefined {
  const key = SWITCHES[name];
  return (metadata.annotations?.[key] ?? metadata.labels?.[key])?.toLowerCase();
}

export const isLeftAlone = (object: KubeObject): boolean =>
  kustomizeSwitch(object, 'reconcile') === 'disabled' || kustomizeSwitch(object, 'ssa') === 'ignore';

export const isPruneExempt = (object: KubeObject): boolean =>
  kustomizeSwitch(object, 'prune') === 'disabled' || isLeftAlone(object);
