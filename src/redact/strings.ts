import { isRecord } from '../kube/object.ts';

export interface Rewriter {
  /** `key` is that of the field, or of the list that holds the value. */
  value(text: string, key: string, parent: string): string;
  key(key: string, parent: string): string;
  /** Where to remember the lists of field paths, which thousands of objects share. */
  pathLists?: Map<unknown, unknown>;
}

/** Rewrites every string and key of a JSON value. What does not change is shared with the original, not copied. */
export function rewriteStrings<Value>(root: Value, rewriter: Rewriter): Value {
  function rewrite(value: unknown, key: string, parent: string): unknown {
    if (typeof value === 'string') return rewriter.value(value, key, parent);
    if (!Array.isArray(value)) return isRecord(value) ? rewriteRecord(value, key) : value;
    const cache = key === 'paths' && parent === 'managedFields' ? rewriter.pathLists : undefined;
    const items = cache?.get(value) ?? rewriteList(value, key, parent);
    cache?.set(value, items);
    return items;
  }

  function rewriteList(value: unknown[], key: string, parent: string): unknown[] {
    let items = value;
    for (let index = 0; index < value.length; index++) {
      const item = rewrite(value[index], key, parent);
      if (item === value[index]) continue;
      if (items === value) items = [...value];
      items[index] = item;
    }
    return items;
  }

  function rewriteRecord(record: Record<string, unknown>, parent: string): unknown {
    let changes: Map<string, [string, unknown]> | undefined;
    for (const key in record) {
      const newKey = rewriter.key(key, parent);
      const field = rewrite(record[key], key, parent);
      if (newKey === key && field === record[key]) continue;
      changes ??= new Map();
      changes.set(key, [newKey, field]);
    }
    if (!changes) return record;
    return Object.fromEntries(Object.entries(record).map((entry) => changes.get(entry[0]) ?? entry));
  }

  return rewrite(root, '', '') as Value;
}
