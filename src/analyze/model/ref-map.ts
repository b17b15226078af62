import { append } from '../../kube/collections.ts';
import type { Ref } from '../../kube/ref.ts';

/** Values by reference, where a reference may leave out its group. It builds no key strings, which is what makes it fast. */
export class RefMap<Value> {
  readonly #byNamespace = new Map<string | undefined, Map<string, { ref: Ref; value: Value }[]>>();

  add(ref: Ref, value: Value): void {
    const byName = this.#byNamespace.get(ref.namespace) ?? new Map();
    this.#byNamespace.set(ref.namespace, byName);
    append(byName, ref.name, { ref, value });
  }

  /** Of any kind. */
  named(namespace: string | undefined, name: string): Value[] {
    return (this.#byNamespace.get(namespace)?.get(name) ?? []).map(({ value }) => value);
  }

  /** In the order of adding. */
  all({ kind, namespace, name, group }: Ref): Value[] {
    const values: Value[] = [];
    for (const { ref, value } of this.#byNamespace.get(namespace)?.get(name) ?? []) {
      if (ref.kind === kind && (group === undefined || ref.group === undefined || ref.group === group))
        values.push(value);
    }
    return values;
  }

  /** The first value. A reference may give a namespace to a kind that has none. */
  get(ref: Ref): Value | undefined {
    return this.all(ref)[0] ?? (ref.namespace ? this.all({ ...ref, namespace: undefined })[0] : undefined);
  }
}
