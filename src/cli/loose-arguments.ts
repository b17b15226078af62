import { UserError } from '../kube/user-error.ts';

/** Refuses what yargs lets through even when strict. It would read `--anonymize=yes` as false. */
export function refuseLooseArguments(args: string[], switches: string[], takesFiles: boolean): void {
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  const stray = args[end + 1];
  if (stray !== undefined && !takesFiles) throw new UserError(`Unknown argument: ${stray}`);

  for (const arg of args.slice(0, end)) {
    const [, negated, name, value] = arg.match(/^--(no-)?([\w-]+)(?:=(.*))?$/s) ?? [];
    if (name === undefined) continue;
    const isSwitch = switches.includes(name);
    if (negated && !isSwitch) throw new UserError(`Unknown argument: --no-${name}`);
    if (isSwitch && value !== undefined && value !== 'true' && value !== 'false') {
      throw new UserError(`--${name} takes true, false or no value, not "${value}"`);
    }
  }
}
