import type { Sensitivity } from '../credentials.ts';

/** Takes the text to remove, and returns what stands in its place. */
export type Hide = (value: string, sensitivity: Sensitivity) => string;

/** One kind of secret in free text. It must take linear time, and leave its own output unchanged. */
export type Scrubber = (text: string, hide: Hide) => string;

export interface Span {
  start: number;
  end: number;
  sensitivity: Sensitivity;
}

/** Hides the span that `locate` finds after each match of the global pattern `lead`. The search goes on after it. */
export function hideAfter(
  lead: RegExp,
  locate: (text: string, from: number, match: RegExpExecArray) => Span | undefined,
): Scrubber {
  return (text, hide) => {
    let result = '';
    let done = 0;
    lead.lastIndex = 0;
    for (let match = lead.exec(text); match; match = lead.exec(text)) {
      const from = lead.lastIndex;
      const span = locate(text, from, match);
      if (!span || span.end <= span.start) continue;
      result += text.slice(done, span.start) + hide(text.slice(span.start, span.end), span.sensitivity);
      done = span.end;
      lead.lastIndex = Math.max(from, done);
    }
    return done === 0 ? text : result + text.slice(done);
  };
}

/** Hides the last group of each match of a global pattern whose first group is the lead-in. */
export const hideGroup =
  (pattern: RegExp, sensitivity: Sensitivity): Scrubber =>
  (text, hide) =>
    // Nearly every text has no match, and a search costs a fraction of a replacement.
    text.search(pattern) < 0
      ? text
      : text.replace(pattern, (_, lead: string, value: string) => lead + hide(value, sensitivity));

/** Where a sticky pattern, tried at `from`, ends. */
export function endOfMatch(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  return pattern.test(text) ? pattern.lastIndex : from;
}

/** The inside of the quotes that open at `from`, which may be escaped as in `\"a\"`. Unclosed, they end with the line. */
export function quotedAt(text: string, from: number): { start: number; end: number } | undefined {
  const start = endOfMatch(/\\{0,7}["'`]/y, text, from);
  if (start === from) return undefined;
  const escapes = start - from - 1;
  let backslashes = 0;
  for (let at = start; at < text.length; at++) {
    const char = text[at];
    if (char === '\n') return { start, end: at };
    if (char === text[start - 1] && backslashes % (2 * escapes + 2) === escapes) return { start, end: at - escapes };
    backslashes = char === '\\' ? backslashes + 1 : 0;
  }
  return { start, end: text.length };
}

/** The inside of the brackets that open just before `start`. Unclosed, they end with the text. */
export function bracketedFrom(text: string, start: number): { start: number; end: number } {
  let depth = 1;
  for (let at = start; at < text.length; at++) {
    const char = text.charAt(at);
    if (char === '"' || char === '\\') {
      const quoted = quotedAt(text, at);
      if (quoted) at = quoted.end + (quoted.start - at - 1);
    } else if ('[{'.includes(char)) depth++;
    else if (']}'.includes(char) && --depth === 0) return { start, end: at };
  }
  return { start, end: text.length };
}
