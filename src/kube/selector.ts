import type { Labels } from './object.ts';

interface Requirement {
  key?: string;
  operator?: string;
  values?: string[];
}

export interface LabelSelector {
  matchLabels?: Labels;
  matchExpressions?: Requirement[];
}

function meets({ key = '', operator, values = [] }: Requirement, labels: Labels): boolean {
  const value = Object.hasOwn(labels, key) ? labels[key] : undefined;
  if (operator === 'Exists') return value !== undefined;
  if (operator === 'DoesNotExist') return value === undefined;
  return (value !== undefined && values.includes(value)) === (operator === 'In');
}

export function selects(selector: LabelSelector, labels: Labels = {}): boolean {
  return (
    Object.entries(selector.matchLabels ?? {}).every(([key, value]) => labels[key] === value) &&
    (selector.matchExpressions ?? []).every((requirement) => meets(requirement, labels))
  );
}

function parseRequirement(term: string): Requirement | undefined {
  const exists = term.match(/^(!?) ?([\w./-]+)$/);
  if (exists) return { key: exists[2], operator: exists[1] ? 'DoesNotExist' : 'Exists' };
  const [, key, operator, values = ''] =
    term.match(/^([\w./-]+) ?(!=|==?) ?([\w.-]*)$/) ?? term.match(/^([\w./-]+) (in|notin) ?\(([\w., -]*)\)$/) ?? [];
  if (!key) return undefined;
  const negated = operator === '!=' || operator === 'notin';
  return { key, operator: negated ? 'NotIn' : 'In', values: values.split(',').map((value) => value.trim()) };
}

/** Reads the string form, such as `!a,b in (x,y)`. Undefined if any term is not understood. */
export function parseSelector(text: string): LabelSelector | undefined {
  const terms = text.replace(/\s+/g, ' ').match(/(?:[^,(]|\([^()]*\))+/g) ?? [];
  const requirements = terms.map((term) => parseRequirement(term.trim()));
  return requirements.every((requirement) => requirement !== undefined)
    ? { matchExpressions: requirements }
    : undefined;
}
