// The sweep for what nothing of Flux's leads to. A neglected cluster has any number of these, so each sort is bounded.

import type { Gap } from '../bundle/snapshot.ts';
import { lastSeen } from '../kube/events.ts';
import { runsPods } from '../kube/kinds.ts';
import type { KubeObject } from '../kube/object.ts';
import { controlPlanePartOf, isTerminating, isTroubled } from './traits.ts';
import type { Walk } from './walk.ts';

const MOST_OF_A_SORT = 5000;

export class Leftovers {
  readonly gaps: Gap[] = [];
  private readonly uids: Set<string | undefined>;

  constructor(private readonly walk: Walk) {
    this.uids = new Set(walk.store.objects().map(({ metadata }) => metadata.uid));
  }

  follow(): void {
    const { walk } = this;
    const namespaces = walk.store.ofKind('Namespace').filter((namespace) => walk.kept.has(namespace));
    const doomed = new Set(namespaces.filter(isTerminating).map(({ metadata }) => metadata.name));
    const isGoing = (object: KubeObject) =>
      doomed.has(object.metadata.namespace ?? '') || (walk.inScope(object) && isTerminating(object));
    const isFailing = (object: KubeObject) => runsPods(object) && isTroubled(object, walk.now);
    walk.follow(this.bounded('terminating objects', walk.others(isGoing)));
    walk.follow(this.bounded('objects whose owner is gone', walk.othersInScope(this.isOrphan)));
    walk.follow(this.bounded('failing workloads that Flux does not manage', walk.othersInScope(isFailing)));
  }

  /** The pods of kube-controller-manager, if it has left ReplicaSets behind. */
  garbageCollectors(): KubeObject[] {
    const { store, kept } = this.walk;
    if (!store.ofKind('ReplicaSet').some((set) => kept.has(set) && this.isOrphan(set))) return [];
    return store.ofKind('Pod').filter((pod) => controlPlanePartOf(pod) === 'kube-controller-manager');
  }

  /** A rollback or a hook's deletion policy removes the failed objects, and leaves only their events. */
  keepEvents(): void {
    const { walk } = this;
    const strays = walk.relations.eventsAbout(undefined).filter((event) => walk.inScope(event));
    strays.sort((a, b) => Number(b.type === 'Warning') - Number(a.type === 'Warning') || lastSeen(b) - lastSeen(a));
    walk.keepAlone(this.bounded('events about objects that are gone or were not listed', strays));
  }

  /** Following an orphan asks for its owner, so one whose owner was merely not listed is dropped in the next round. */
  private readonly isOrphan = ({ metadata }: KubeObject) =>
    metadata.ownerReferences?.some(({ uid }) => !this.uids.has(uid));

  private bounded(what: string, objects: KubeObject[]): KubeObject[] {
    const why = `${MOST_OF_A_SORT} of ${objects.length} were kept`;
    if (objects.length > MOST_OF_A_SORT) this.gaps.push({ what, why });
    return objects.slice(0, MOST_OF_A_SORT);
  }
}
