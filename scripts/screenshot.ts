// Pictures the report that `npm run demo` writes, for the README. Usage: npm run screenshot
import { execSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { launchChromium } from './chromium.ts';

const IMAGE = 'docs/images/report.png';

execSync('npm run --silent demo', { stdio: 'inherit' });
const browser = await launchChromium();
try {
  const page = await browser.newPage({ viewport: { width: 1200, height: 900 }, deviceScaleFactor: 1.5 });
  await page.goto(pathToFileURL('flux-snapshot-demo.html').href);
  await page.screenshot({ path: IMAGE });
  console.log(`Wrote ${IMAGE}`);
} finally {
  await browser.close();
}
