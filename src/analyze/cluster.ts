import type { Snapshot } from '../bundle/snapshot.ts';
import { type FluxKind, isFlux, isFluxObject, knownGroupOf } from '../flux/kinds.ts';
import type { FluxKinds, FluxObject } from '../flux/objects.ts';
import { append, groupBy, sortBy } from '../kube/collections.ts';
import { type KubeEvent, lastSeen, subjectOf } from '../kube/events.ts';
import { isKube, KUBE_GROUPS, type KubeKind, type KubeKinds } from '../kube/kinds.ts';
import type { KubeObject } from '../kube/object.ts';
import { groupOf, idOf, makeRef, pathOf, type Ref, refOf } from '../kube/ref.ts';
import { parseTime } from '../kube/time.ts';

/** `likely absent` is the most that loose files can show. */
export type Presence = 'found' | 'absent' | 'likely absent' | 'not collected';

const inGroup = (wanted: Ref, group: string | undefined) => wanted.group === undefined || wanted.group === group;
const inOrder = <Item extends KubeObject>(objects: Iterable<Item>) =>
  sortBy(objects, ({ kind, metadata, apiVersion }) => `${kind} ${pathOf(metadata)} ${apiVersion}`);

/** A snapshot, indexed for look-ups. Every list comes in an order that does not depend on the input's. */
export class Cluster {
  readonly snapshot: Snapshot;
  readonly now: number;
  /** All but events. */
  readonly objects: KubeObject[];
  readonly fluxObjects: FluxObject[];
  readonly #files = new Map<KubeObject, string>();
  readonly #byId = new Map<string, KubeObject[]>();
  readonly #byKind: Map<string, KubeObject[]>;
  readonly #events: Map<string, KubeEvent[]>;
  readonly #indexed: Map<string, Snapshot['index']>;
  readonly #absent: Set<string>;
  readonly #coverage: Map<string, Snapshot['coverage']>;

  constructor(snapshot: Snapshot) {
    this.snapshot = snapshot;
    this.now = parseTime(snapshot.at) ?? 0;
    for (const { source, objects } of snapshot.files) {
      for (const object of objects) {
        const id = idOf(refOf(object));
        if (this.#byId.get(id)?.some(({ apiVersion }) => groupOf(apiVersion) === groupOf(object.apiVersion))) continue;
        append(this.#byId, id, object);
        this.#files.set(object, source);
      }
    }
    const all = inOrder(this.#files.keys());
    this.#byKind = groupBy(all, ({ kind }) => kind);
    this.objects = all.filter((object) => !isKube(object, 'Event'));
    this.fluxObjects = all.filter(isFluxObject);
    const newestFirst = this.all('Event').sort((a, b) => lastSeen(b) - lastSeen(a));
    this.#events = groupBy(newestFirst, (event) => {
      const subject = subjectOf(event);
      return subject && idOf(subject);
    });
    this.#indexed = groupBy(snapshot.index, idOf);
    this.#absent = new Set(snapshot.absent.map(idOf));
    this.#coverage = groupBy(snapshot.coverage, ({ kind, namespace }) => `${kind}/${namespace ?? ''}`);
  }

  all<Kind extends KubeKind>(...kinds: Kind[]): KubeKinds[Kind][] {
    return kinds.flatMap((kind) => this.ofKind(kind).filter((object) => isKube(object, kind)));
  }

  flux<Kind extends FluxKind>(...kinds: Kind[]): FluxKinds[Kind][] {
    return kinds.flatMap((kind) => this.ofKind(kind).filter((object) => isFlux(object, kind)));
  }

  /** Of any API group. */
  ofKind(kind: string): KubeObject[] {
    return this.#byKind.get(kind) ?? [];
  }

  get kinds(): string[] {
    return [...this.#byKind.keys()];
  }

  find(ref: Ref | undefined): KubeObject | undefined {
    if (!ref) return undefined;
    // A reference may give a namespace to a kind that has none.
    const candidates = this.#byId.get(idOf(ref)) ?? this.#byId.get(`${ref.kind}/${ref.name}`) ?? [];
    const matching = candidates.filter(({ apiVersion }) => inGroup(ref, groupOf(apiVersion)));
    return matching.length > 1 ? sortBy(matching, ({ apiVersion }) => groupOf(apiVersion))[0] : matching[0];
  }

  get<Kind extends KubeKind>(kind: Kind, namespace: string | undefined, name = ''): KubeKinds[Kind] | undefined {
    const object = this.find(makeRef(kind, namespace, name, KUBE_GROUPS[kind]));
    return object && isKube(object, kind) ? object : undefined;
  }

  findFlux(ref: Ref | undefined): FluxObject | undefined {
    const object = this.find(ref);
    return object && isFluxObject(object) ? object : undefined;
  }

  /** The same reference with its group filled in, so that one object has one key. */
  resolve(ref: Ref): Ref {
    const object = this.find(ref);
    return object
      ? refOf(object)
      : makeRef(ref.kind, ref.namespace, ref.name, ref.group ?? this.#groupOfKind(ref.kind));
  }

  #groupOfKind(kind: string): string | undefined {
    const [example] = this.ofKind(kind);
    return knownGroupOf(kind) ?? (example && groupOf(example.apiVersion));
  }

  /** Whether all objects of a kind could be seen, in one namespace or in all. */
  covers(kind: string, group?: string, namespace?: string): boolean {
    const { origin, served, undiscovered } = this.snapshot;
    const matches = (other: string) => group === undefined || group === other;
    const lists = [`${kind}/`, `${kind}/${namespace ?? ''}`].flatMap((key) => this.#coverage.get(key) ?? []);
    // Loose files have an entry only for a list that was cut.
    if (origin === 'files')
      return lists.length === 0 && this.ofKind(kind).some(({ apiVersion }) => matches(groupOf(apiVersion)));
    if (lists.some((list) => list.state === 'complete' && matches(list.group))) return true;
    const isServed = served.some((entry) => entry.kind === kind && matches(entry.group));
    return served.length > 0 && !isServed && !undiscovered.some(matches);
  }

  presence(ref: Ref): Presence {
    const id = idOf(ref);
    const indexed = this.#indexed.get(id) ?? this.#indexed.get(`${ref.kind}/${ref.name}`);
    if (this.find(ref) || indexed?.some(({ group }) => inGroup(ref, group))) return 'found';
    if (this.#absent.has(id)) return 'absent';
    if (!this.covers(ref.kind, ref.group, ref.namespace)) return 'not collected';
    return this.snapshot.origin === 'files' ? 'likely absent' : 'absent';
  }

  isMissing(ref: Ref): boolean {
    return this.presence(ref).endsWith('absent');
  }

  /** Also of an object that was listed but not kept. */
  uidOf(ref: Ref): string | undefined {
    return this.find(ref)?.metadata.uid ?? this.#indexed.get(idOf(ref))?.find(({ group }) => inGroup(ref, group))?.uid;
  }

  /** The path, within the input, of the file that holds the object. */
  fileOf(object: KubeObject): string {
    return this.#files.get(object) ?? '';
  }

  /** Newest first. Events about an earlier object of the same name are left out. */
  eventsOf(target: Ref | KubeObject): KubeEvent[] {
    if (!('metadata' in target)) return this.#events.get(idOf(target)) ?? [];
    const { uid } = target.metadata;
    const isOwn = ({ involvedObject }: KubeEvent) => !uid || !involvedObject?.uid || involvedObject.uid === uid;
    return this.eventsOf(refOf(target)).filter(isOwn);
  }

  /** Milliseconds before the snapshot. An unknown time counts as long ago. */
  ageOf(time: string | number | undefined): number {
    return this.now - ((typeof time === 'number' ? time : parseTime(time)) ?? 0);
  }
}
