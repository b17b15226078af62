// Lets `npm test` and `npm run demo` work on a fresh clone. Plain JavaScript, since nothing is installed yet.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

const installed = existsSync('node_modules/.package-lock.json');
execSync(installed ? 'npm run --silent build' : 'npm ci --include=dev', { stdio: 'inherit' });
