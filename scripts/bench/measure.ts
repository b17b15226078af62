import { mkdtempSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '../control-plane/process.ts';

export interface Measurement {
  seconds: number;
  peakMiB: number;
  /** The new folder that it ran in. */
  cwd: string;
}

/** Peak memory comes from GNU time, which must be on PATH. */
export async function measure(command: string[], parent: string, env: NodeJS.ProcessEnv): Promise<Measurement> {
  const cwd = mkdtempSync(join(parent, 'run-'));
  const started = performance.now();
  await run('time', ['--format=%M', '--output=peak', ...command], { cwd, env });
  const seconds = (performance.now() - started) / 1000;
  return { seconds, peakMiB: Number(readFileSync(join(cwd, 'peak'), 'utf8')) / 1024, cwd };
}

export function median(runs: Measurement[], key: 'seconds' | 'peakMiB'): number {
  const sorted = runs.map((each) => each[key]).sort((a, b) => a - b);
  return sorted[Math.floor(sorted.length / 2)] ?? Number.NaN;
}
