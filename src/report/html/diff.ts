import type { Diff, DiffSide } from '../../analyze/report.ts';
import { formatNumber } from '../../kube/count.ts';
import { pathOf } from '../../kube/ref.ts';
import { CHANGES, changeOf, diffHeadlineOf, findingGroupsOf } from '../diff-wording.ts';
import { capped, contextOf, gistOf, spansOf, VERDICTS } from '../wording.ts';
import { titleView } from './finding.ts';
import { page } from './page.ts';
import { tableOf } from './tables.ts';

const sideView = (name: string, side: DiffSide) => ({
  ...VERDICTS[side.verdict],
  name,
  verdict: side.verdict,
  context: contextOf(side),
});

export function diffAsHtml(diff: Diff): string {
  const objects = diff.objects.map(({ ref, change, fields }) => ({
    kind: ref.kind,
    path: pathOf(ref),
    state: { ...CHANGES[change], label: change },
    fields: capped(fields.map(changeOf), 50),
  }));
  const groups = findingGroupsOf(diff.findings).map(({ name, tone, items }) => {
    const { shown, more } = capped(items, 200);
    const findings = shown.map((finding) => ({
      ...titleView(finding),
      summary: spansOf(gistOf(finding)),
    }));
    return { name, tone, amount: formatNumber(items.length), findings, more };
  });
  return page('diff', {
    ...VERDICTS[diff.after.verdict],
    headline: diffHeadlineOf(diff),
    cluster: diff.after.cluster ?? '',
    sides: [sideView('Before', diff.before), sideView('After', diff.after)],
    groups,
    versions: diff.versions.map(changeOf),
    objects: tableOf('objects', objects),
    gaps: capped(diff.after.gaps, 200),
  });
}
