import { spawnSync } from 'node:child_process';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { tally } from '../scripts/tally.ts';

/** Runs the lines as a real uvu file, so that the judgement is held against uvu's real output and exit code. */
function judge(lines, ci = false) {
  const source = ["import { suite, test } from 'uvu';", ...lines].join('\n');
  const { stdout, status } = spawnSync(process.execPath, ['--input-type=module', '-e', source], {
    encoding: 'utf8',
    env: { ...process.env, NO_COLOR: '1' },
  });
  return tally({ source, output: stdout, exitCode: status, ci });
}

const PASSING = "test('passes', () => {});";
const RUN = 'test.run();';

test('counts a sound file', () => {
  assert.equal(judge([PASSING, PASSING, RUN]), { passed: 2, failed: 0, skipped: 0, problem: undefined });
});

test('counts failed tests', () => {
  const failing = "test('fails', () => { throw new Error('no'); });";
  const { passed, failed } = judge([PASSING, failing, failing, RUN]);
  assert.equal([passed, failed], [1, 2]);
});

const BROKEN = {
  'a before hook throws': ["test.before(() => { throw new Error('no'); });", PASSING, RUN],
  'an after.each hook throws': ["test.after.each(() => { throw new Error('no'); });", PASSING, RUN],
  'a test throws a string': ["test('throws', () => { throw 'no'; });", PASSING, RUN],
  'a top-level await never ends': [PASSING, 'await new Promise(() => {});', RUN],
  'run() is forgotten': [PASSING],
  'an only is left in': [PASSING, "test.only('one', () => {});", RUN],
  'a second suite is never run': ["const a = suite('a');", "const b = suite('b');", "a('x', () => {});", 'a.run();'],
  'the process fails after its summary': [PASSING, RUN, "process.on('exit', () => { process.exitCode = 3; });"],
};
for (const [what, lines] of Object.entries(BROKEN)) {
  test(`fails a file in which ${what}`, () => {
    const { failed, problem } = judge(lines);
    assert.ok(failed > 0 && problem);
  });
}

test('fails a file that was killed', () => {
  assert.match(judge([PASSING, RUN, "process.kill(process.pid, 'SIGKILL');"]).problem, 'killed');
});

test('tolerates skipped tests, except in CI', () => {
  const lines = ["test.skip('later');", RUN];
  assert.equal(judge(lines), { passed: 0, failed: 0, skipped: 1, problem: undefined });
  assert.match(judge(lines, true).problem, 'CI=true');
});

test.run();
