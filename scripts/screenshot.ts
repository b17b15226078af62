// Pictures the report that `npm run demo` writes, for the README. Usage: npm run screenshot
import { execSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { launchChromium } from './chromium.ts';

const IMAGE = 'docs/images/report.png';

execSync('npm run --silent demo', { stdio: 'inherit' });
const browser = await launchChromium();
try {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, deviceScaleFactor: 1.5 });
  await page.goto(pathToFileURL('flux-snapshot-demo.html').href);
  const { y = 0, height = 0 } = (await page.locator('#summary').boundingBox()) ?? {};
  await page.screenshot({ path: IMAGE, clip: { x: 0, y: 0, width: 1280, height: y + height + 24 } });
  console.log(`Wrote ${IMAGE}`);
} finally {
  await browser.close();
}
