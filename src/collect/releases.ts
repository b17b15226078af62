// What belongs to a Kustomization or HelmRelease without being in its inventory.
import { isRemote } from '../flux/inventory.ts';
import { isFlux } from '../flux/kinds.ts';
import type { HelmRelease } from '../flux/objects.ts';
import { managersOf } from '../flux/ownership.ts';
import { releaseNameOf, storageNamespaceOf, targetNamespaceOf } from '../flux/release.ts';
import { isKube } from '../kube/kinds.ts';
import type { KubeObject } from '../kube/object.ts';
import { isTroubled } from './traits.ts';
import type { Walk } from './walk.ts';

export const releasesIn = (walk: Walk): HelmRelease[] =>
  [...walk.followed]
    .filter((object) => isFlux(object, 'HelmRelease'))
    .filter((release) => !isRemote(release) && walk.reachesBelow(release));

/** Hooks carry none of Flux's labels, so any stand-alone Job or Pod that has not ended well may be one. */
function mayBeHook(object: KubeObject, now: number): boolean {
  const { annotations, ownerReferences } = object.metadata;
  if (!isKube(object, 'Job', 'Pod') || ownerReferences?.length) return false;
  return annotations?.['helm.sh/hook'] !== undefined || isTroubled(object, now);
}

export function isReleasePart(walk: Walk): (object: KubeObject) => boolean {
  const releases = releasesIn(walk);
  const keysBy = (namespaceOf: (release: HelmRelease) => string | undefined) =>
    new Set(releases.map((release) => `${namespaceOf(release)}/${releaseNameOf(release)}`));
  const [stored, installed] = [keysBy(storageNamespaceOf), keysBy(targetNamespaceOf)];
  const targets = new Set(releases.map(targetNamespaceOf));
  const isManagerFollowed = (object: KubeObject) =>
    managersOf(object).some((ref) => {
      const manager = walk.store.find(ref);
      return manager && walk.followed.has(manager) && walk.reachesBelow(manager);
    });

  return (object) => {
    const { namespace, labels, annotations = {} } = object.metadata;
    if (labels?.owner === 'helm' && stored.has(`${namespace}/${labels.name}`)) return true;
    const release = annotations['meta.helm.sh/release-name'];
    if (release && installed.has(`${annotations['meta.helm.sh/release-namespace']}/${release}`)) return true;
    return isManagerFollowed(object) || (targets.has(namespace) && mayBeHook(object, walk.now));
  };
}
