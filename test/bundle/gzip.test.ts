import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { inflateRawSync } from 'node:zlib';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { BackgroundGzip } from '../../src/bundle/gzip.ts';

const MIB = 2 ** 20;
const CASES = {
  nothing: [],
  'a few bytes': [Buffer.from('a'), Buffer.alloc(0), Buffer.from('b')],
  'several blocks': Array.from({ length: 7 }, (_, index) => Buffer.alloc(MIB, `line ${index}\n`)),
  'what cannot be compressed': [randomBytes(3 * MIB), randomBytes(5)],
};

for (const [name, pieces] of Object.entries(CASES)) {
  test(`the system's gzip reads ${name} after the beginning, from one member`, async () => {
    const gzip = new BackgroundGzip();
    for (const piece of pieces) gzip.write(piece);
    const packed = await gzip.finish(Buffer.from('beginning'));
    const expected = Buffer.concat([Buffer.from('beginning'), ...pieces]);
    assert.ok(execFileSync('gzip', ['-dc'], { input: packed, maxBuffer: 16 * MIB }).equals(expected));
    assert.ok(inflateRawSync(packed.subarray(10, -8)).equals(expected));
  });
}

test.run();
