// Usage: [DOWNLOAD_URL=…] npm run release [-- PLATFORM ...]
import { copyFileSync, readFileSync, rmSync } from 'node:fs';
import { nameOf, PLATFORMS } from './platforms.ts';
import { buildRelease } from './release.ts';

/** Where the archives will be published. The default can never resolve. */
const DOWNLOAD_URL = process.env.DOWNLOAD_URL || 'https://not-published.invalid';

const wanted = process.argv.slice(2);
const names = PLATFORMS.map(nameOf);
const unknown = wanted.find((name) => !names.includes(name));
if (unknown !== undefined) {
  console.error(`There is no platform "${unknown}". Choose from ${names.join(', ')}.`);
  process.exit(2);
}
const platforms = PLATFORMS.filter((platform) => wanted.length === 0 || wanted.includes(nameOf(platform)));

rmSync('release', { recursive: true, force: true });
await buildRelease('release', platforms, DOWNLOAD_URL);
if (platforms.length === PLATFORMS.length) copyFileSync('release/krew-manifest.yaml', 'krew-manifest.yaml');
console.log(`Built in release/:\n${readFileSync('release/checksums.txt', 'utf8')}`);
