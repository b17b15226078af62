// Analyzes a recorded incident, with no cluster. Usage: npm run demo [-- BUNDLE]
import { spawnSync } from 'node:child_process';

const [bundle = 'samples/helm-upgrade-timed-out.tar.gz'] = process.argv.slice(2);

for (const options of [[], ['-o', 'flux-snapshot-demo.html'], ['-o', 'flux-snapshot-demo.md']]) {
  const { status } = spawnSync(process.execPath, ['dist/main.js', 'analyze', bundle, ...options], { stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 2);
  if (options.length === 0) console.log();
}
