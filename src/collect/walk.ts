// Keeps objects and all that they lead to, and notes the references that lead nowhere yet.
import { managersOf } from '../flux/ownership.ts';
import { conditionsOf } from '../kube/conditions.ts';
import { kubeRef } from '../kube/kinds.ts';
import type { KubeObject } from '../kube/object.ts';
import { keyOf, type Ref, refOf } from '../kube/ref.ts';
import { appliedBy, linksInMessage, linksOf } from './links.ts';
import { Relations } from './relations.ts';
import type { Store } from './store.ts';
import { isTroubled } from './traits.ts';

export interface Want {
  ref: Ref;
  /** Something that is not well refers to it. */
  urgent: boolean;
}

/** A condition that says all is well names nothing of interest. */
const GOOD_NEWS = /Succeeded$|^NewReplicaSetAvailable$/;

export class Walk {
  readonly kept = new Set<KubeObject>();
  /** The kept objects whose references were followed. */
  readonly followed = new Set<KubeObject>();
  readonly wanted = new Map<string, Want>();
  readonly relations: Relations;

  constructor(
    readonly store: Store,
    readonly now: number,
    readonly namespace?: string,
  ) {
    this.relations = new Relations(store);
  }

  inScope({ metadata }: KubeObject): boolean {
    return !this.namespace || metadata.namespace === this.namespace;
  }

  /** The object, if it has been read. Otherwise it is wanted. */
  resolve(ref: Ref, isUrgent: () => boolean): KubeObject | undefined {
    const object = this.store.find(ref);
    if (object && !this.store.isGlimpse(object)) return object;
    const key = keyOf(ref);
    if (!this.wanted.get(key)?.urgent) this.wanted.set(key, { ref, urgent: isUrgent() });
    return undefined;
  }

  /** Keeps them without what they lead to. */
  keepAlone(objects: KubeObject[]): void {
    for (const object of objects) if (this.isInHand(object)) this.kept.add(object);
  }

  follow(seeds: KubeObject[]): void {
    const stack = [...seeds];
    for (let object = stack.pop(); object; object = stack.pop()) {
      if (this.followed.has(object) || !this.isInHand(object)) continue;
      this.kept.add(object);
      this.followed.add(object);
      for (const next of this.neighboursOf(object)) stack.push(next);
    }
  }

  /** With `-n`, a healthy dependency elsewhere is kept without all that it applies. */
  reachesBelow(object: KubeObject): boolean {
    const lineage = new Set([object]);
    for (const member of lineage) {
      if (this.inScope(member)) return true;
      for (const manager of managersOf(member).flatMap((ref) => this.store.find(ref) ?? [])) lineage.add(manager);
    }
    return isTroubled(object, this.now);
  }

  private isInHand(object: KubeObject): boolean {
    if (!this.store.isGlimpse(object)) return true;
    this.resolve(refOf(object), () => true);
    return false;
  }

  private messagesAbout(object: KubeObject): string[] {
    const conditions = conditionsOf(object).filter(({ reason }) => !GOOD_NEWS.test(reason ?? ''));
    const warnings = this.relations.eventsAbout(object).filter(({ type }) => type === 'Warning');
    return [...conditions, ...warnings].flatMap(({ message }) => (typeof message === 'string' ? message : []));
  }

  private neighboursOf(object: KubeObject): KubeObject[] {
    let troubled: boolean | undefined;
    const isUrgent = () => (troubled ??= isTroubled(object, this.now));
    const resolveAll = (refs: Ref[]) => refs.flatMap((ref) => this.resolve(ref, isUrgent) ?? []);
    const { namespace } = object.metadata;

    const refs = linksOf(object).concat(
      this.reachesBelow(object) ? appliedBy(object) : [],
      this.messagesAbout(object).flatMap((text) => linksInMessage(object, text)),
    );
    if (!this.namespace) refs.push(...managersOf(object));
    else if (namespace) {
      // The root Kustomization manages everything, and would undo the narrowing.
      this.keepAlone(resolveAll([kubeRef('Namespace', undefined, namespace), ...managersOf(object)]));
    }
    return resolveAll(refs).concat(this.relations.dependantsOf(object));
  }
}
