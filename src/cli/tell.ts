import { oneLine } from '../kube/printable.ts';

/** One line of progress or warning, which may quote a cluster. */
export function tell(line: string): void {
  process.stderr.write(`${oneLine(line)}\n`);
}
