// Fits a log into its limit.
import { parseLogLine } from '../flux/log-line.ts';
import { concat } from '../kube/collections.ts';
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

  constructor(private readonly ids: Set<string>) {
    this.names = new Set([...ids].map((id) => id.slice(id.lastIndexOf('/') + 1)));
  }

  areAllIn(lines: string[]): boolean {
    const unseen = new Set<string | undefined>(this.ids);
    for (let index = lines.length - 1; index >= 0 && unseen.size > 0; index--) {
      unseen.delete(this.subjectOf(lines[index] ?? ''));
    }
    return unseen.size === 0;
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

  const isChosen = new Uint8Array(lines.length);
  const room = { ...limit };
  for (const index of concat(ranks)) {
    const length = (lines[index] ?? '').length + 1;
    if (room.lines === 0) break;
    if (length > room.characters) continue;
    isChosen[index] = 1;
    room.lines--;
    room.characters -= length;
  }
  return lines.filter((_, index) => isChosen[index]);
}
