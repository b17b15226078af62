import { UserError } from '../../kube/user-error.ts';

const MIB = 1024 * 1024;

/** An input is untrusted. The bundle of a cluster with 10,000 apps stays far below each of these. */
export const LIMITS = {
  unpackedBytes: 1024 * MIB,
  fileBytes: 480 * MIB,
  entries: 200_000,
  archiveDepth: 4,
  nesting: 150,
  objects: 1_000_000,
  values: 40_000_000,
  lineLength: 16 * MIB,
};

export type Limit = keyof typeof LIMITS;

const EXCESS: Record<Limit, string> = {
  unpackedBytes: `unpacks to more than ${LIMITS.unpackedBytes / MIB} MiB`,
  fileBytes: `holds a file of more than ${LIMITS.fileBytes / MIB} MiB`,
  entries: `holds more than ${LIMITS.entries} files`,
  archiveDepth: `holds archives more than ${LIMITS.archiveDepth} deep`,
  nesting: `is nested more than ${LIMITS.nesting} levels deep`,
  objects: `holds more than ${LIMITS.objects / 1e6} million objects`,
  values: `holds more than ${LIMITS.values / 1e6} million values, or aliases that expand without bound`,
  lineLength: `has a log line of more than ${LIMITS.lineLength / MIB} MiB`,
};

/** Unlike a file that cannot be parsed, this ends the run even when the file is one of many. */
export class LimitError extends UserError {
  constructor(name: string, limit: Limit) {
    super(`${name} ${EXCESS[limit]}, which is over the limit. If it is genuine, collect one namespace with -n.`);
  }
}

export function checkLimit(name: string, limit: Limit, amount: number): void {
  if (amount > LIMITS[limit]) throw new LimitError(name, limit);
}

/** What all the inputs of one run have used together. */
export class Budget {
  readonly #used = { unpackedBytes: 0, entries: 0, objects: 0, values: 0 };

  spend(name: string, limit: 'unpackedBytes' | 'entries' | 'objects' | 'values', amount: number): void {
    this.#used[limit] += amount;
    checkLimit(name, limit, this.#used[limit]);
  }
}
