import { oneLine } from '../kube/printable.ts';
import { UserError } from '../kube/user-error.ts';

/** One plain line. An error may quote a cluster or a file, and neither may steer the terminal. */
export function describeFailure(error: unknown): string {
  const line = oneLine(error instanceof Error ? error.message : String(error));
  return error instanceof UserError ? `error: ${line}` : `error: unexpected failure, please report it: ${line}`;
}
