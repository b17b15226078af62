import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { CHROMIUM, launchChromium, NO_CHROMIUM } from '../../scripts/chromium.ts';
import { tempFolder } from '../support/product.ts';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

export const WIDE = { viewport: { width: 1280, height: 720 } };
export const NARROW = { viewport: { width: 390, height: 844 } };

let browser: Promise<Browser> | undefined;
test.after(async () => (await browser)?.close());

export function browserTest(name: string, run: () => Promise<void>): void {
  if (CHROMIUM) test(name, run);
  else {
    console.log(`Skipping "${name}": ${NO_CHROMIUM}`);
    test.skip(name);
  }
}

/** Opens a page from disk. Whatever `use` does, the page may make no request, log no error and open no dialog. */
export async function visit(html: string, options: BrowserContextOptions, use: (page: Page) => Promise<void>) {
  const file = join(tempFolder(), 'report.html');
  const url = pathToFileURL(file).href;
  writeFileSync(file, html);
  browser ??= launchChromium();
  const context = await (await browser).newContext({ ...WIDE, offline: true, ...options });
  const page = await context.newPage();
  const incidents: string[] = [];
  page.setDefaultTimeout(120_000);
  page.on('request', (request) => request.url() === url || incidents.push(`request: ${request.url()}`));
  page.on('console', (message) => incidents.push(`console: ${message.text()}`));
  page.on('pageerror', (error) => incidents.push(`error: ${error.message}`));
  page.on('dialog', (dialog) => incidents.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  try {
    await page.goto(url);
    await use(page);
    assert.equal(incidents, []);
  } finally {
    await context.close();
  }
}

export async function assertAccessible(page: Page): Promise<void> {
  await page.evaluate(AXE);
  await page.evaluate(`for (const details of document.querySelectorAll('details')) details.open = true`);
  const { violations } = await page.evaluate(`axe.run({ preload: false, resultTypes: ['violations'] })`);
  assert.equal(
    violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
    [],
  );
  assert.is(await page.evaluate('document.documentElement.scrollWidth - innerWidth'), 0, 'the page scrolls sideways');
}
