import { append } from '../kube/collections.ts';
import { isKube, type KubeKind, type KubeKinds } from '../kube/kinds.ts';
import type { KubeObject } from '../kube/object.ts';
import { groupOf, type Ref } from '../kube/ref.ts';

/** The objects of one kind and group, by namespace and then by name. */
interface Shelf {
  group: string;
  namespaces: Map<string | undefined, Map<string, KubeObject>>;
}

function objectsOn(shelves: Shelf[]): KubeObject[] {
  const objects: KubeObject[] = [];
  for (const { namespaces } of shelves) {
    for (const names of namespaces.values()) for (const object of names.values()) objects.push(object);
  }
  return objects;
}

/** Every object that has been read so far, already masked. Most will only be indexed. */
export class Store {
  /** Rises whenever an object arrives. */
  version = 0;
  private readonly shelves = new Map<string, Shelf[]>();
  private readonly glimpses = new Set<KubeObject>();

  add(object: KubeObject): void {
    this.placeOf(object).set(object.metadata.name, object);
    this.version++;
  }

  /** An object that a search came across. It is neither kept nor indexed: if it matters, it is read properly. */
  addGlimpse(object: KubeObject): void {
    if (this.placeOf(object).has(object.metadata.name)) return;
    this.glimpses.add(object);
    this.add(object);
  }

  isGlimpse(object: KubeObject): boolean {
    return this.glimpses.has(object);
  }

  /** A reference to a cluster-scoped object may carry its referrer's namespace. */
  find({ kind, group, namespace, name }: Ref): KubeObject | undefined {
    for (const shelf of this.shelves.get(kind) ?? []) {
      if (group !== undefined && group !== shelf.group) continue;
      const object = (shelf.namespaces.get(namespace) ?? shelf.namespaces.get(undefined))?.get(name);
      if (object) return object;
    }
    return undefined;
  }

  ofKind<Kind extends KubeKind>(...kinds: Kind[]): KubeKinds[Kind][] {
    return objectsOn(kinds.flatMap((kind) => this.shelves.get(kind) ?? [])).filter((object) =>
      isKube(object, ...kinds),
    );
  }

  /** All but events, which nothing refers to. */
  objects(): KubeObject[] {
    return objectsOn(
      [...this.shelves].flatMap(([kind, shelves]) => shelves.filter(({ group }) => group || kind !== 'Event')),
    );
  }

  private placeOf({ kind, apiVersion, metadata: { namespace } }: KubeObject): Map<string, KubeObject> {
    const group = groupOf(apiVersion);
    let shelf = this.shelves.get(kind)?.find((candidate) => candidate.group === group);
    if (!shelf) {
      shelf = { group, namespaces: new Map() };
      append(this.shelves, kind, shelf);
    }
    const names = shelf.namespaces.get(namespace) ?? new Map();
    shelf.namespaces.set(namespace, names);
    return names;
  }
}
