import type { Diff, FieldChange, Finding } from '../analyze/report.ts';
import { count, formatNumber } from '../kube/count.ts';
import { shorten } from '../kube/printable.ts';
import { shortRevision, type Tone } from './wording.ts';

export function diffHeadlineOf({ findings, objects, versions, after }: Diff): string {
  const parts = findingGroupsOf(findings).map(
    ({ name, items }) => `${formatNumber(items.length)} ${name.toLowerCase()}`,
  );
  if (after.verdict === 'unknown') return 'Could not tell: the second snapshot does not show enough of Flux';
  if (parts.length > 0) return `Findings: ${parts.join(', ')}`;
  return objects.length + versions.length === 0
    ? 'No differences'
    : `No findings in either; ${count(objects.length, 'object differs', 'objects differ')}`;
}

export function findingGroupsOf(findings: Diff['findings']): { name: string; tone: Tone; items: Finding[] }[] {
  const groups = [
    { name: 'Resolved', tone: 'good', items: findings.resolved },
    { name: 'New', tone: 'bad', items: findings.new },
    { name: 'Persisting', tone: 'warn', items: findings.persisting },
  ] as const;
  return groups.filter(({ items }) => items.length > 0);
}

function describe(value: unknown): string {
  if (value === null) return '(not set)';
  return shorten(typeof value === 'string' && value !== '' ? value : JSON.stringify(value), 300);
}

export function changeOf({ path, before, after }: FieldChange): { path: string; before: string; after: string } {
  const [was, is] = [describe(before), describe(after)];
  const distinct = shortRevision(was) !== shortRevision(is);
  return distinct ? { path, before: shortRevision(was), after: shortRevision(is) } : { path, before: was, after: is };
}

export const CHANGES = {
  added: { mark: '+', tone: 'good' },
  removed: { mark: '−', tone: 'bad' },
  changed: { mark: '~', tone: 'warn' },
} as const;
