import type { CommandModule } from 'yargs';
import { type CollectArguments, collectOptions } from './collect-options.ts';
import { type ReportArguments, reportOptions } from './report-options.ts';

export const snapshotCommand: CommandModule<object, CollectArguments & ReportArguments> = {
  command: '$0',
  describe: 'Take a snapshot, write the bundle and both reports, and name the cause',
  builder: (parser) => parser.options({ ...collectOptions, ...reportOptions }),
  async handler(argv) {
    const { collectBundle } = await import('./collect-bundle.ts');
    const { snapshot, ...bundle } = await collectBundle(argv);
    const { writeReports } = await import('./write-reports.ts');
    await writeReports(snapshot, bundle, argv);
  },
};
