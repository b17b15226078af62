import type { Verdict } from '../analyze/report.ts';
import type { ReportArguments } from './report-options.ts';

/** `unknown` meets either threshold: a job that could not look must not pass. */
export function exitByVerdict(verdict: Verdict, { failOn }: ReportArguments): void {
  const tolerated = verdict === 'healthy' || (verdict === 'attention' && failOn === 'critical');
  if (failOn && !tolerated) process.exitCode = 1;
}
