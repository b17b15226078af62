import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { BundledPackage } from '../bundled-packages.ts';
import { run } from '../control-plane/process.ts';
import { hostPlatform, type Platform, programName } from './platforms.ts';

const VERSION = '1.4.5';
const CACHE = resolve('node_modules/.cache/bun');

export const BUN: BundledPackage = {
  name: 'bun',
  version: VERSION,
  license: 'MIT',
  notice: [
    'This executable contains the Bun runtime, which is under the MIT licence. Bun links JavaScriptCore (LGPL-2),',
    'tinycc (LGPL-2.1) and other libraries. Their licences, their sources and how to relink Bun are given at',
    `https://github.com/oven-sh/bun/blob/bun-v${VERSION}/LICENSE.md`,
  ].join('\n'),
};

/** Bun's executable for a platform, from the npm package of its makers. */
async function fetchBun(platform: Platform): Promise<string> {
  const name = `bun-${platform.os}-${platform.arch === 'amd64' ? 'x64' : 'aarch64'}`;
  const path = join(CACHE, `${name}-${VERSION}`);
  if (existsSync(path)) return path;
  mkdirSync(CACHE, { recursive: true });
  const cwd = mkdtempSync(join(CACHE, 'download-'));
  try {
    const tarball = await run('npm', ['pack', '--loglevel=error', `@oven/${name}@${VERSION}`], { cwd });
    await run('tar', ['-xzf', tarball.trim()], { cwd });
    renameSync(join(cwd, 'package', 'bin', programName('bun', platform)), path);
    return path;
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

export async function compile(script: string, platform: Platform, executable: string): Promise<void> {
  await run(await fetchBun(hostPlatform()), [
    ...['build', '--compile', '--bytecode', '--format=esm'],
    // Otherwise the executable would read settings, and run code, from whatever folder it is started in.
    ...['dotenv', 'bunfig', 'tsconfig', 'package-json'].map((file) => `--no-compile-autoload-${file}`),
    `--target=bun-${platform.os}-${platform.arch === 'amd64' ? 'x64' : 'arm64'}`,
    `--compile-executable-path=${await fetchBun(platform)}`,
    `--outfile=${executable}`,
    script,
  ]);
}
