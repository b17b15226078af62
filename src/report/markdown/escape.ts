import { oneLine, printable } from '../../kube/printable.ts';
import { spansOf } from '../wording.ts';

/** GitHub turns these into mentions, links, emoji and formulas even after a backslash, but never inside code. */
const ACTIVE_WORD = /@|#\d|GH-\d|:\/\/|www\.|:[a-z+-][\w+-]*:|\$/i;
const MARKUP = /[\\`*[\]<>&~#|]|(?<![a-z0-9])_|_(?![a-z0-9])/gi;
const BLOCK_MARKER = /^(?:\d+(?=[.)](?:\s|$))|(?=[-+=]))/;

function ticksAround(content: string, minimum: number): string {
  const longest = (content.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return '`'.repeat(Math.max(minimum, longest + 1));
}

function code(value: string): string {
  const content = oneLine(value);
  const ticks = ticksAround(content, 1);
  const padding = ticks.length > 1 ? ' ' : '';
  return content && `${ticks}${padding}${content}${padding}${ticks}`;
}

function inline(value: string, quote: (content: string) => string): string {
  const word = (content: string) => {
    if (!ACTIVE_WORD.test(content)) return content.replace(MARKUP, '\\$&');
    const punctuation = /[.,;:]$/.test(content) ? content.slice(-1) : '';
    return `${quote(content.slice(0, content.length - punctuation.length))}${punctuation}`;
  };
  const parts = spansOf(oneLine(value)).map((span) => (span.code ? quote(span.text) : span.text.replace(/\S+/g, word)));
  // Two code spans that touch would merge their backticks, and so let their content out.
  const spaced = parts.filter(Boolean).map((part, position, all) => {
    return part.startsWith('`') && all[position - 1]?.endsWith('`') ? ` ${part}` : part;
  });
  return spaced.join('').trim().replace(BLOCK_MARKER, '$&\\');
}

/** The helpers through which the Markdown templates pass all text from a cluster. */
export const ESCAPERS = {
  code,
  text: (value: string): string => inline(value, code),
  /** A table splits its row at pipes before it looks for code. */
  cell: (value: string): string => inline(value, (content) => code(content).replaceAll('|', '\\|')),
  /** Must start a line that is not indented. */
  fence(value: string): string {
    const content = printable(value);
    const ticks = ticksAround(content, 3);
    return `${ticks}text\n${content}\n${ticks}`;
  },
};
