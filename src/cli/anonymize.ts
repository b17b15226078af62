import type { CommandModule } from 'yargs';
import { last } from './last-value.ts';
import { offlineOptions } from './report-options.ts';

export interface AnonymizeArguments {
  bundle: string;
  output: string;
  at?: string;
  redact?: string[];
}

const { output, at, redact } = offlineOptions;

export const anonymizeCommand: CommandModule<object, AnonymizeArguments> = {
  command: 'anonymize <bundle>',
  describe: 'Copy a bundle with your names replaced consistently',
  builder: (parser) =>
    parser
      .positional('bundle', {
        type: 'string',
        demandOption: true,
        describe: 'A bundle, kubectl output, a folder of those, or - for stdin',
      })
      // Without this, yargs reads "-" as no value.
      .nargs('bundle', 1)
      .options({
        output: {
          ...output,
          group: undefined,
          demandOption: true,
          coerce: last<string>,
          describe: 'Write the copy to this file',
        },
        at: { ...at, group: undefined },
        redact: { ...redact, group: undefined },
      })
      .example('$0 anonymize BUNDLE.tar.gz -o public.tar.gz', 'Attach public.tar.gz, and keep public.names.json'),
  async handler(argv) {
    const { anonymizeBundle } = await import('./anonymize-bundle.ts');
    await anonymizeBundle(argv);
  },
};
