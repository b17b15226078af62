import { type Budget, checkLimit } from './limits.ts';

/** The values of a text. `cut` means that it ends inside the last one, of which only whole items are kept. */
export interface Documents {
  values: unknown[];
  cut: boolean;
}

/** Names the place and never the content, which has not passed the gate. */
export class SyntaxProblem extends Error {
  constructor(language: string, line?: number) {
    super(`is not valid ${language}${line === undefined ? '' : ` at line ${line}`}`);
  }
}

const [QUOTE, COMMA, OPEN_LIST, BACKSLASH, CLOSE_LIST, OPEN_RECORD, CLOSE_RECORD] = Buffer.from('",[\\]{}');

function endOfString(text: string, opening: number): number {
  for (let end = text.indexOf('"', opening + 1); end >= 0; end = text.indexOf('"', end + 1)) {
    let before = end - 1;
    while (text.charCodeAt(before) === BACKSLASH) before--;
    if ((end - before) % 2 === 1) return end;
  }
  return text.length;
}

/** Finds where the value at `start` ends, and checks the limits before `JSON.parse` spends memory on it. */
function measure(text: string, start: number, name: string, budget: Budget): { end?: number; lastItemEnd?: number } {
  const itemDepth = text.charCodeAt(start) === OPEN_LIST ? 1 : 2;
  let depth = 0;
  let values = 0;
  let inList = itemDepth === 1;
  let lastItemEnd: number | undefined;
  let at = start;
  do {
    const code = text.charCodeAt(at);
    if (code === QUOTE) at = endOfString(text, at);
    else if (code === COMMA) values++;
    else if (code === OPEN_RECORD || code === OPEN_LIST) {
      values++;
      if (depth === 0 || depth === itemDepth) budget.spend(name, 'objects', 1);
      checkLimit(name, 'nesting', ++depth);
      if (depth === itemDepth) inList = code === OPEN_LIST;
    } else if ((code === CLOSE_RECORD || code === CLOSE_LIST) && --depth === itemDepth && inList) lastItemEnd = at + 1;
  } while (++at < text.length && depth > 0);
  budget.spend(name, 'values', values);
  return depth === 0 ? { end: at } : { lastItemEnd };
}

function parse(json: string, before: string): unknown {
  try {
    return JSON.parse(json);
  } catch (error) {
    const position = String(error).match(/ at position (\d+)/)?.[1];
    const line = position === undefined ? undefined : (before + json.slice(0, Number(position))).split('\n').length;
    throw new SyntaxProblem('JSON', line);
  }
}

/** Reads values that follow one another, as several runs of kubectl leave them. Other lines between them are skipped. */
export function parseJson(text: string, name: string, budget: Budget): Documents {
  const values: unknown[] = [];
  const opening = /(?:^|(?<=[}\]]))[ \t]{0,200}(?=\{|\[\s{0,200}[{[\]])/gm;
  while (opening.test(text)) {
    const start = opening.lastIndex;
    const { end, lastItemEnd } = measure(text, start, name, budget);
    if (end === undefined) {
      const closing = text.charCodeAt(start) === OPEN_LIST ? ']' : ']}';
      if (lastItemEnd) values.push(parse(text.slice(start, lastItemEnd) + closing, text.slice(0, start)));
      return { values, cut: true };
    }
    values.push(parse(text.slice(start, end), text.slice(0, start)));
    opening.lastIndex = end;
  }
  return { values, cut: false };
}
