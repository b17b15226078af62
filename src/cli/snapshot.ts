import type { CommandModule } from 'yargs';
import { type CollectArguments, collectOptions } from './collect-options.ts';
import { type ReportArguments, reportOptions } from './report-options.ts';

export const snapshotCommand: CommandModule<object, CollectArguments & ReportArguments> = {
  command: '$0',
  describe: 'Take a snapshot, write the bundle and both reports, and name the cause',
  builder: (parser) => parser.options({ ...collectOptions, ...reportOptions }),
  async handler(argv) {
    const { collectBundle } = await import('./collect-bundle.ts');
    // The analyzer loads while the first requests are under way.
    const [{ snapshot, ...bundle }, { writeReports }] = await Promise.all([
      collectBundle(argv),
      import('./write-reports.ts'),
    ]);
    await writeReports(snapshot, bundle, argv);
  },
};
