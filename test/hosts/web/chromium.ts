import { chromium } from 'playwright-core';
import { afterAll } from 'vitest';
import { findOnPath, need } from '../../support/tools';

export const FLAGS = ['--disable-gpu', '--disable-background-networking'];

export function findChromium(context) {
  const found = process.env.CHROMIUM_PATH ?? findOnPath('chromium');
  return need(context, found, 'Chromium (apt-get install chromium, or set CHROMIUM_PATH)');
}

let browser = null;
afterAll(() => browser?.close());

/** Opens a page for the running test, in a browser that the tests of a file share. */
export async function openPage(context) {
  browser ??= await chromium.launch({ executablePath: findChromium(context), args: FLAGS });
  const page = await browser.newPage();
  context.onTestFinished(() => page.close());
  return page;
}
