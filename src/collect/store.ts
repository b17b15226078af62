import { isKube, type KubeKind, type KubeKinds } from '../kube/kinds.ts';
import type { KubeObject } from '../kube/object.ts';
import { groupOf, type Ref } from '../kube/ref.ts';

/** A kind's objects, by API version and then by `namespace/name`. */
type Shelves = Map<string, Map<string, KubeObject>>;

const placeOf = (namespace: string | undefined, name: string) => `${namespace ?? ''}/${name}`;

/** Every object that has been read so far, already masked. Most will only be indexed. */
export class Store {
  /** Rises whenever an object arrives. */
  version = 0;
  private readonly kinds = new Map<string, Shelves>();
  private readonly glimpses = new Set<KubeObject>();

  constructor(private readonly onChange?: (version: number) => void) {}

  add(object: KubeObject): void {
    this.shelfOf(object).set(placeOf(object.metadata.namespace, object.metadata.name), object);
    this.version++;
    this.onChange?.(this.version);
  }

  /** An object that a search came across. It is neither kept nor indexed: if it matters, it is read properly. */
  addGlimpse(object: KubeObject): void {
    if (this.shelfOf(object).has(placeOf(object.metadata.namespace, object.metadata.name))) return;
    this.glimpses.add(object);
    this.add(object);
  }

  isGlimpse(object: KubeObject): boolean {
    return this.glimpses.has(object);
  }

  /** A reference to a cluster-scoped object may carry its referrer's namespace. */
  find({ kind, group, namespace, name }: Ref): KubeObject | undefined {
    for (const [apiVersion, shelf] of this.kinds.get(kind) ?? []) {
      if (group !== undefined && group !== groupOf(apiVersion)) continue;
      const object = shelf.get(placeOf(namespace, name)) ?? shelf.get(placeOf(undefined, name));
      if (object) return object;
    }
    return undefined;
  }

  ofKind<Kind extends KubeKind>(...kinds: Kind[]): KubeKinds[Kind][] {
    const shelves = kinds.flatMap((kind) => [...(this.kinds.get(kind)?.values() ?? [])]);
    return shelves.flatMap((shelf) => [...shelf.values()]).filter((object) => isKube(object, ...kinds));
  }

  *[Symbol.iterator](): Iterator<KubeObject> {
    for (const shelves of this.kinds.values()) for (const shelf of shelves.values()) yield* shelf.values();
  }

  private shelfOf({ kind, apiVersion }: KubeObject): Map<string, KubeObject> {
    const shelves: Shelves = this.kinds.get(kind) ?? new Map();
    const shelf = shelves.get(apiVersion) ?? new Map();
    this.kinds.set(kind, shelves.set(apiVersion, shelf));
    return shelf;
  }
}
