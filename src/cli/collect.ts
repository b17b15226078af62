import type { CommandModule } from 'yargs';
import { type CollectArguments, collectOptions } from './collect-options.ts';
import { last } from './last-value.ts';

export const collectCommand: CommandModule<object, CollectArguments & { output?: string }> = {
  command: 'collect',
  describe: 'Only write the bundle',
  builder: (parser) =>
    parser
      .option('output', {
        alias: 'o',
        type: 'string',
        requiresArg: true,
        coerce: last,
        group: 'Collecting:',
        describe: 'Write the bundle to this file, or - for stdout',
      })
      .options(collectOptions)
      .example([
        ['$0 collect -o before.tar.gz', 'A bundle to compare with a later one'],
        ['$0 collect -n shop --no-secrets', 'As a tenant with rights in one namespace'],
        ['$0 collect --include certificate/shop/api-tls', 'With the one more object that a maintainer asks for'],
      ]),
  async handler(argv) {
    const { collectBundle } = await import('./collect-bundle.ts');
    const { path } = await collectBundle(argv, argv.output);
    if (path !== '-') process.stdout.write(`${path}\n`);
  },
};
