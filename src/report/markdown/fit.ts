import { shorten } from '../../kube/printable.ts';
import { fill } from '../handlebars.ts';
import { MARKDOWN } from '../templates.generated.ts';
import { ESCAPERS } from './escape.ts';

const GITHUB_ISSUE_LIMIT = 65_536;

export interface Budget {
  /** Findings told in full. */
  findings: number;
  /** Rows of a table. */
  rows: number;
  /** Entries of a list within a finding. */
  items: number;
  /** Characters of one text. */
  length: number;
}

/** Tables go first, then the lesser findings. The last budget fits even if every character needs escaping. */
const BUDGETS: Budget[] = [
  { findings: 12, rows: 60, items: 20, length: 3000 },
  { findings: 12, rows: 20, items: 12, length: 1500 },
  { findings: 6, rows: 20, items: 10, length: 1500 },
  { findings: 3, rows: 10, items: 8, length: 1000 },
  { findings: 1, rows: 5, items: 6, length: 600 },
  { findings: 1, rows: 1, items: 3, length: 120 },
];

/** Renders with ever smaller budgets, until the text fits a GitHub issue. */
export function fitToIssue(template: string, viewWithin: (budget: Budget) => object): string {
  let markdown = '';
  for (const budget of BUDGETS) {
    markdown = `${fill(MARKDOWN, template, viewWithin(budget), escapersWithin(budget)).trimEnd()}\n`;
    if (Buffer.byteLength(markdown) <= GITHUB_ISSUE_LIMIT) break;
  }
  return markdown;
}

function escapersWithin({ length }: Budget): Record<string, (value: string) => string> {
  const entries = Object.entries(ESCAPERS).map(([name, escaper]) => [
    name,
    (value: string) => escaper(shorten(value, length)),
  ]);
  return Object.fromEntries(entries);
}
