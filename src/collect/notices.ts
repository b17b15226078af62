// The gaps that the user should hear of at once.
import type { Gap } from '../bundle/snapshot.ts';
import type { Discovery } from '../cluster/discovery.ts';
import { isFluxGroup, isFluxObject } from '../flux/kinds.ts';
import { keyOf, labelOf, type Ref } from '../kube/ref.ts';
import type { Fetcher } from './fetcher.ts';
import type { Walk } from './walk.ts';

export function whyNoFlux({ resources, failures }: Discovery, fetcher: Fetcher, walk: Walk): Gap[] {
  const kinds = resources.filter(({ group }) => isFluxGroup(group));
  if ([...failures.keys()].some(isFluxGroup) || [...walk.kept].some(isFluxObject)) return [];
  if (kinds.length === 0) {
    return [
      { what: 'Flux', why: 'Flux is not installed in this cluster, which serves no Flux kinds. Check the context' },
    ];
  }
  if (kinds.some((kind) => fetcher.stateOf(kind, walk.namespace) !== 'forbidden')) return [];
  return [
    { what: 'Flux objects', why: 'listing them is forbidden. With -n, name a namespace that you have rights in' },
  ];
}

/** Objects that `--include` names and that are not there. */
export function absentAmong(named: Ref[], fetcher: Fetcher): Gap[] {
  const absent = new Set(fetcher.absent.map(keyOf));
  return named.filter((ref) => absent.has(keyOf(ref))).map((ref) => ({ what: labelOf(ref), why: 'it does not exist' }));
}
