import { compareText } from './ref.ts';

export function append<Key, Value>(map: Map<Key, Value[]>, key: Key, value: Value): void {
  const values = map.get(key);
  if (values) values.push(value);
  else map.set(key, [value]);
}

/** Joins a few long lists, at which `flat` is many times slower. */
export const concat = <Item>(lists: Item[][]): Item[] => ([] as Item[]).concat(...lists);

/** Items without a key are left out. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key | undefined): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (key !== undefined) append(groups, key, item);
  }
  return groups;
}

/** Keeps the first item of each key. */
export function uniqueBy<Item>(items: Iterable<Item>, keyOf: (item: Item) => unknown): Item[] {
  const seen = new Set<unknown>();
  return [...items].filter((item) => seen.size < seen.add(keyOf(item)).size);
}

export const sortBy = <Item>(items: Iterable<Item>, keyOf: (item: Item) => string): Item[] =>
  [...items]
    .map((item) => ({ item, key: keyOf(item) }))
    .sort((a, b) => compareText(a.key, b.key))
    .map(({ item }) => item);

/** The first result that is not undefined. */
export function firstOf<Item, Result>(
  items: Iterable<Item>,
  pick: (item: Item) => Result | undefined,
): Result | undefined {
  for (const item of items) {
    const result = pick(item);
    if (result !== undefined) return result;
  }
  return undefined;
}
