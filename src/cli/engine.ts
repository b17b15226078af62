// V8's defaults suit a server that runs for days. Change them after the imports: Node then ignores its saved bytecode.
import { getHeapStatistics, setFlagsFromString } from 'node:v8';

const SMALL_HEAP = 48 * 2 ** 20;

let growth: number | undefined;

function setFlag(flag: string): void {
  if (!process.versions.bun) setFlagsFromString(flag);
}

/** A run is too short to repay the compiler for inlining. */
export const stopInlining = (): void => setFlag('--no-turbo-inlining');

/** Call as data arrives. A small heap is not worth a full collection, and a large one must not grow fourfold. */
export function paceHeapGrowth(): void {
  if (process.versions.bun) return;
  const percent = getHeapStatistics().used_heap_size < SMALL_HEAP ? 600 : 60;
  if (percent !== growth) setFlag(`--heap-growing-percent=${percent}`);
  growth = percent;
}
