import { isRecord } from '../../kube/object.ts';
import { type Documents, parseJson } from './json.ts';
import type { Budget } from './limits.ts';
import { sectionsOf } from './text.ts';
import { parseYaml } from './yaml.ts';

const DOCUMENT_START = /^ {0,8}(?:(\{|\[\s{0,200}[{[\]])|(?:- )?(?!error:|warning:)"?[a-z][A-Za-z]{1,40}"?:(?:\s|$))/m;

function parseSection(section: string, text: string, name: string, budget: Budget): Documents {
  const start = DOCUMENT_START.exec(section);
  if (!start) return { values: [], cut: false };
  if (start[1]) return parseJson(section, name, budget);
  const firstLine = section === text ? text.slice(0, start.index).split('\n').length : Number.NaN;
  return parseYaml(section.slice(start.index), firstLine, name, budget);
}

/** The items of a List. Those of a typed list, such as a PodList, carry no kind of their own. */
function itemsOf(value: unknown): unknown[] {
  if (Array.isArray(value)) return value.flatMap(itemsOf);
  if (!isRecord(value)) return [];
  const { apiVersion, kind = 'List' } = value;
  // Go writes an empty list as null.
  const items = value.items === null ? [] : value.items;
  if (typeof kind !== 'string' || !kind.endsWith('List') || !Array.isArray(items)) return [value];
  const type = kind === 'List' ? undefined : { apiVersion, kind: kind.slice(0, -'List'.length) };
  return items.flatMap((item) => itemsOf(type && isRecord(item) ? { ...type, ...item } : item));
}

/** Everything that could be an object in the output of kubectl, as people save and paste it. */
export function parseObjects(text: string, name: string, budget: Budget): Documents {
  const isPlainJson = /^\s{0,200}\{/.test(text);
  const documents = (isPlainJson ? [text] : sectionsOf(text)).map((section) =>
    parseSection(section, text, name, budget),
  );
  return { values: documents.flatMap(({ values }) => itemsOf(values)), cut: documents.some(({ cut }) => cut) };
}
