import type { Cluster } from '../cluster.ts';

/** Computes once per cluster. */
export function perCluster<Result>(compute: (cluster: Cluster) => Result): (cluster: Cluster) => Result {
  const results = new WeakMap<Cluster, { value: Result }>();
  return (cluster) => {
    const result = results.get(cluster) ?? { value: compute(cluster) };
    results.set(cluster, result);
    return result.value;
  };
}

/** Computes once per cluster and key, which is mostly an object. */
export function perObject<Key, Result>(
  compute: (cluster: Cluster, key: Key) => Result,
): (cluster: Cluster, key: Key) => Result {
  const resultsOf = perCluster(() => new Map<Key, Result>());
  return (cluster, key) => {
    const results = resultsOf(cluster);
    if (!results.has(key)) results.set(key, compute(cluster, key));
    return results.get(key) as Result;
  };
}
