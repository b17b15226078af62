// V8's defaults suit a server that runs for days.
// Change them only after the imports, since Node then ignores the bytecode of its own modules.
import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';

const AFFORDABLE_HEAP = 200 * 2 ** 20;
const LEAST_GROWTH_PERCENT = 60;

/** A run is too short to repay the compiler for inlining. */
export function stopInlining(): void {
  if (!process.versions.bun) setFlagsFromString('--no-turbo-inlining');
}

/** Call as data arrives. A small heap is not worth a full collection, and a large one must not grow fourfold. */
export function paceHeapGrowth(): void {
  if (process.versions.bun) return;
  const used = getHeapSpaceStatistics().find(({ space_name }) => space_name === 'old_space')?.space_used_size;
  const percent = used ? Math.round(100 * (AFFORDABLE_HEAP / used - 1)) : 0;
  setFlagsFromString(`--heap-growing-percent=${Math.max(LEAST_GROWTH_PERCENT, percent)}`);
}
