import yargs, { type Argv } from 'yargs';
import manifest from '../../package.json' with { type: 'json' };
import { UserError } from '../kube/user-error.ts';
import { analyzeCommand } from './analyze.ts';
import { anonymizeCommand } from './anonymize.ts';
import { collectCommand } from './collect.ts';
import { diffCommand } from './diff.ts';
import { refuseLooseArguments } from './loose-arguments.ts';
import { snapshotCommand } from './snapshot.ts';

const EXAMPLES: [string, string][] = [
  ['$0', 'During an incident: take a snapshot and name the cause'],
  ['$0 --anonymize', 'For an issue: the same with names replaced; paste the .md, attach the .tar.gz'],
  ['$0 analyze BUNDLE.tar.gz', "On a colleague's bundle: the report, with no cluster"],
];

/** What yargs' types leave out. */
type Parser = Argv & {
  getOptions(): { boolean: string[] };
  getInternalMethods(): { getUsageInstance(): { cacheHelpMessage(): void } };
};

export function createParser(name: string, args: string[]): Argv {
  const parser = yargs(args) as Parser;
  // Before each command yargs lays out the whole help, to show it on a failure. That slows the start, and is never shown.
  parser.getInternalMethods().getUsageInstance().cacheHelpMessage = () => {};
  return parser
    .scriptName(name)
    .locale('en')
    .parserConfiguration({ 'parse-positional-numbers': false, 'greedy-arrays': false, 'dot-notation': false })
    .middleware(({ _ }) => refuseLooseArguments(args, parser.getOptions().boolean, _[0] === 'analyze'), true)
    .command(snapshotCommand)
    .command(collectCommand)
    .command(analyzeCommand)
    .command(diffCommand)
    .command(anonymizeCommand)
    .example(EXAMPLES)
    .strict()
    .version(manifest.version)
    .help()
    .alias('help', 'h')
    .wrap(Math.min(120, process.stdout.columns || 120))
    .exitProcess(false)
    .fail((message, error) => {
      if (error && error.name !== 'YError') throw error;
      throw new UserError(`${(message ?? error.message).replace(/\.$/, '')}. See "${name} --help".`);
    });
}
