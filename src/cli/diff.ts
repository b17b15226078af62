import type { CommandModule } from 'yargs';
import { type OfflineArguments, offlineOptions } from './report-options.ts';

const INPUT = { type: 'string', demandOption: true } as const;

export const diffCommand: CommandModule<object, OfflineArguments & { before: string; after: string }> = {
  command: 'diff <before> <after>',
  describe: 'Show what changed between two snapshots or clusters',
  builder: (parser) =>
    parser
      .positional('before', { ...INPUT, describe: 'A bundle, kubectl output, a folder of those, or - for stdin' })
      .positional('after', { ...INPUT, describe: 'The same. --fail-on judges this one' })
      // Without this, yargs reads "-" as no value.
      .nargs({ before: 1, after: 1 })
      .options(offlineOptions)
      .example('$0 diff BEFORE.tar.gz AFTER.tar.gz', 'Did the fix work?'),
  async handler(argv) {
    const { diffInputs } = await import('./offline-reports.ts');
    await diffInputs(argv.before, argv.after, argv);
  },
};
