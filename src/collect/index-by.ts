import { append } from '../kube/collections.ts';

/** Like `groupBy`, but files each item under every one of its keys. */
export function indexBy<Item, Key>(items: Iterable<Item>, keysOf: (item: Item) => Key[]): Map<Key, Item[]> {
  const index = new Map<Key, Item[]>();
  for (const item of items) for (const key of keysOf(item)) append(index, key, item);
  return index;
}
