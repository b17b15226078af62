import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Browser, chromium } from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];
const ON_MACOS = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';

const onPath = (process.env.PATH ?? '').split(delimiter).flatMap((folder) => NAMES.map((name) => join(folder, name)));

export const CHROMIUM = [...onPath, ON_MACOS].find((path) => existsSync(path));
export const NO_CHROMIUM = `none of ${NAMES.join(', ')} is on PATH`;

export function launchChromium(): Promise<Browser> {
  if (!CHROMIUM) throw new Error(`Cannot start a browser: ${NO_CHROMIUM}.`);
  return chromium.launch({ executablePath: CHROMIUM });
}
