export interface Tally {
  passed: number;
  failed: number;
  skipped: number;
  problem?: string;
}

interface Run {
  source: string;
  output: string;
  exitCode: number | null;
  ci: boolean;
}

/** Judges one uvu file by its source, its summary and its exit code. */
export function tally(run: Run): Tally {
  const count = (label: string) => Number(run.output.match(new RegExp(`^ {2}${label}: +(\\d+)$`, 'm'))?.[1] ?? 0);
  const [total, passed, skipped] = [count('Total'), count('Passed'), count('Skipped')];
  const problem = problemOf(run, total, passed, skipped);
  return { passed, skipped, failed: problem ? Math.max(1, total - passed) : 0, problem };
}

function problemOf({ source, exitCode, ci }: Run, total: number, passed: number, skipped: number): string | undefined {
  const suites = [...source.matchAll(/^const (\w+) = suite\w*[(<]/gm)];
  if (exitCode === null) return 'timed out or was killed';
  if (passed < total) return `${total - passed} of ${total} tests did not pass`;
  if (exitCode !== 0) return `exited with ${exitCode}`;
  if (total + skipped === 0) return 'ran no test';
  if (/^\s*\w+\.only\(/m.test(source)) return 'has an .only';
  if (suites.some(([, name]) => !source.includes(`\n${name}.run()`))) return 'has a suite that is never run';
  if (skipped > 0 && ci) return 'skipped tests under CI=true';
  return undefined;
}
