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

export function isReleasePart(walk: Walk): (object: KubeObject) => boolean {
  const releases = releasesIn(walk);
  const keysBy = (namespaceOf: (release: HelmRelease) => string | undefined) =>
    new Set(releases.map((release) => `${namespaceOf(release)}/${releaseNameOf(release)}`));
  const [stored, installed] = [keysBy(storageNamespaceOf), keysBy(targetNamespaceOf)];
  const targets = new Set(releases.map(targetNamespaceOf));
  const failingTargets = new Set(releases.filter((release) => isTroubled(release, walk.now)).map(targetNamespaceOf));
  // Hooks carry none of Flux's labels. Beside a failing release, any stand-alone Job or Pod that is unwell may be one.
  const mayBeHook = (object: KubeObject) => {
    const { namespace, annotations, ownerReferences } = object.metadata;
    if (!isKube(object, 'Job', 'Pod') || ownerReferences?.length) return false;
    if (annotations?.['helm.sh/hook']) return targets.has(namespace);
    return failingTargets.has(namespace) && isTroubled(object, walk.now);
  };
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
    return isManagerFollowed(object) || mayBeHook(object);
  };
}
