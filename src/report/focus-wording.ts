import type { EventSummary, Focus } from '../analyze/report.ts';
import { formatNumber } from '../kube/count.ts';
import { labelOf } from '../kube/ref.ts';
import { shortRevision } from './wording.ts';

/** Where to make a change: each Flux object that manages the focused one, with its repository and path. */
export function managersOf({ managers }: Focus): { label: string; origin: string }[] {
  return managers.map(({ ref, repository, url, path, chart, revision }) => {
    const parts = [
      chart && `chart ${chart}`,
      path && `path ${path}`,
      repository && `from ${repository}`,
      url && `(${url})`,
      revision && `at ${shortRevision(revision)}`,
    ];
    return { label: labelOf(ref), origin: parts.filter(Boolean).join(' ') };
  });
}

export const repeatsOf = ({ count }: Pick<EventSummary, 'count'>): string =>
  count > 1 ? `×${formatNumber(count)}` : '';

export const NO_FINDING = 'No finding concerns this object.';
