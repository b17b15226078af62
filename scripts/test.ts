// Runs each uvu file in its own process. uvu exits 0 on several kinds of breakage, so its summary is checked too.
// Usage: npm test [-- PART_OF_A_PATH ...]
import { spawn } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { type Tally, tally } from './tally.ts';

const FILE_TIMEOUT_MS = 10 * 60_000;

function runFile(file: string): Promise<Tally> {
  const child = spawn(process.execPath, ['--import', 'tsx', file], {
    env: { ...process.env, NO_COLOR: '1' },
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: FILE_TIMEOUT_MS,
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  return new Promise((resolve) => {
    child.on('close', (exitCode) => {
      const result = tally({ source: readFileSync(file, 'utf8'), output, exitCode, ci: process.env.CI === 'true' });
      console.log(
        `${result.problem ? 'FAIL' : 'ok  '} ${file} (${result.passed})${result.problem ? `: ${result.problem}` : ''}`,
      );
      if (result.problem) console.log(output);
      else for (const line of output.match(/^Skipping .*$/gm) ?? []) console.log(`     ${line}`);
      resolve(result);
    });
  });
}

const filters = process.argv.slice(2);
const files = readdirSync('test', { recursive: true, encoding: 'utf8' })
  .map((name) => join('test', name))
  .filter((file) => file.endsWith('.test.ts') && (filters.length === 0 || filters.some((part) => file.includes(part))))
  .sort();
const results = await pLimit(Math.min(4, availableParallelism())).map(files, runFile);
const total = (key: 'passed' | 'failed' | 'skipped') => results.reduce((sum, result) => sum + result[key], 0);

if (files.length === 0) console.error('No test file matches.');
console.log(
  `${total('passed')} passed, ${total('failed')} failed${total('skipped') ? `, ${total('skipped')} skipped` : ''}`,
);
process.exitCode = files.length === 0 || total('failed') > 0 ? 1 : 0;
