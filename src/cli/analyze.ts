import type { CommandModule } from 'yargs';
import { UserError } from '../kube/user-error.ts';
import { type OfflineArguments, offlineOptions } from './report-options.ts';

export const analyzeCommand: CommandModule<object, OfflineArguments & { input?: string }> = {
  command: 'analyze [input]',
  describe: 'Explain a bundle or kubectl output, with no cluster',
  // yargs drops "-" from a variadic positional, so inputs after the first are read from `_`.
  builder: (parser) =>
    parser
      .usage('$0 analyze INPUT...')
      .strict(false)
      .strictOptions()
      .positional('input', {
        type: 'string',
        describe: 'One or more of: a bundle, "kubectl get -o json|yaml" output, a folder of those, or - for stdin',
      })
      .nargs('input', 1)
      .options(offlineOptions)
      .example([
        ['$0 analyze BUNDLE -o report.html', 'The full report as one page'],
        ['$0 analyze BUNDLE --for hr/shop/api', 'Why one object is stuck'],
        ['$0 analyze objects.yaml', 'From saved kubectl output'],
      ]),
  async handler(argv) {
    const inputs = [argv.input ?? [], argv._.slice(1)].flat().map(String);
    if (inputs.length === 0)
      throw new UserError('Name a bundle, kubectl output, a folder, or - for stdin, to analyze.');
    const { analyzeInputs } = await import('./offline-reports.ts');
    await analyzeInputs(inputs, argv);
  },
};
