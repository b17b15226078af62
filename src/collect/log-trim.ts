// Fits a log into its limit.
import { parseLogLine } from '../flux/log-line.ts';
import { idOf } from '../kube/ref.ts';

export interface Limit {
  lines: number;
  characters: number;
}

/** The share of the limit that goes to the newest lines, whatever they say. */
const NEWEST_SHARE = 0.2;
/** Looks past a routine line without parsing it. */
const ROUTINE = /^\{"level":"(?:info|debug)"/;
const NAME = /"name":"([^"]*)"/;

/** The failing objects, as `Kind/namespace/name`. */
export class Concerns {
  private readonly names: Set<string>;

  constructor(readonly ids: Set<string>) {
    this.names = new Set([...ids].map((id) => id.slice(id.lastIndexOf('/') + 1)));
  }

  /** The failing object that the line is about, if any. */
  subjectOf(line: string): string | undefined {
    if (!this.names.has(line.match(NAME)?.[1] ?? '')) return undefined;
    const { subject } = parseLogLine(line);
    return subject && this.ids.has(idOf(subject)) ? idOf(subject) : undefined;
  }
}

const isError = (line: string) => !ROUTINE.test(line) && parseLogLine(line).level === 'error';

/**
 * The lines that fit, in their order. With `concerns` the order of choice is: the very newest; errors about
 * failing objects; other errors; other lines about failing objects; the rest. Each from the newest back.
 */
export function trimLog(lines: string[], limit: Limit, concerns?: Concerns): string[] {
  const size = lines.reduce((sum, line) => sum + line.length + 1, 0);
  if (lines.length <= limit.lines && size <= limit.characters) return lines;

  const newest = lines.length - Math.floor(limit.lines * NEWEST_SHARE);
  let newestRoom = limit.characters * NEWEST_SHARE;
  const ranks: number[][] = [[], [], [], [], []];
  for (let index = lines.length - 1; index >= 0; index--) {
    const line = lines[index] ?? '';
    newestRoom -= line.length + 1;
    const isFirst = !concerns || (index >= newest && newestRoom >= 0);
    const rank = isFirst ? 0 : 1 + 2 * Number(!isError(line)) + Number(!concerns.subjectOf(line));
    ranks[rank]?.push(index);
  }

  const chosen = new Set<number>();
  let room = limit.characters;
  for (const index of ranks.flat()) {
    const length = (lines[index] ?? '').length + 1;
    if (chosen.size === limit.lines) break;
    if (length > room) continue;
    chosen.add(index);
    room -= length;
  }
  return lines.filter((_, index) => chosen.has(index));
}
