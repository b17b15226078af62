import type { KubeObject } from '../kube/object.ts';
import type { Ref } from '../kube/ref.ts';
import { type FluxKind, fluxRef } from './kinds.ts';

/** The prefix of the `name` and `namespace` labels that each applier puts on its objects, the most direct first. */
const OWNER_LABELS: [FluxKind, string][] = [
  ['HelmRelease', 'helm.toolkit.fluxcd.io'],
  ['FluxInstance', 'fluxcd.controlplane.io'],
  ['ResourceSet', 'resourceset.fluxcd.controlplane.io'],
  ['Kustomization', 'kustomize.toolkit.fluxcd.io'],
];

/** Every Flux object that the labels name as having applied this one. */
export function managersOf({ metadata: { labels = {} } }: KubeObject): Ref[] {
  return OWNER_LABELS.flatMap(([kind, prefix]) => {
    const name = labels[`${prefix}/name`];
    return name ? fluxRef(kind, labels[`${prefix}/namespace`], name) : [];
  });
}

export const managerOf = (object: KubeObject): Ref | undefined => managersOf(object)[0];

/** Reads a switch such as `prune` or `ssa`, which kustomize-controller takes from a label or an annotation. */
export function kustomizeSwitch({ metadata }: KubeObject, name: string): string | undefined {
  const key = `kustomize.toolkit.fluxcd.io/${name}`;
  return (metadata.annotations?.[key] ?? metadata.labels?.[key])?.toLowerCase();
}

export const isLeftAlone = (object: KubeObject): boolean =>
  kustomizeSwitch(object, 'reconcile') === 'disabled' || kustomizeSwitch(object, 'ssa') === 'ignore';

export const isPruneExempt = (object: KubeObject): boolean =>
  kustomizeSwitch(object, 'prune') === 'disabled' || isLeftAlone(object);
