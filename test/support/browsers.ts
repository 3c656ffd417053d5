import { afterAll } from 'vitest';
import { findBrowser, howToGet, launchBrowser } from '../../scripts/support/browsers';
import { need } from './tools';

export { BROWSERS } from '../../scripts/support/browsers';

const running = new Map();
afterAll(() => Promise.all([...running.values()].map(async (browser) => (await browser).close())));

/** A browser that the tests of a file share. */
function sharedBrowser(context, name, options) {
  need(context, findBrowser(name), howToGet(name));
  const key = JSON.stringify([name, options]);
  if (!running.has(key)) running.set(key, launchBrowser(name, options));
  return running.get(key);
}

/** Opens a new Puppeteer page, which closes when the running test ends. */
export async function openTab(context, name, options = {}) {
  const page = await (await sharedBrowser(context, name, options)).newPage();
  context.onTestFinished(() => page.close());
  return page;
}

const tabs = new Map();

/** One page for all the tests of a file, which saves the second that Firefox takes to open one. */
export async function sharedTab(context, name, options = {}) {
  const browser = await sharedBrowser(context, name, options);
  if (!tabs.has(browser)) tabs.set(browser, browser.newPage());
  return tabs.get(browser);
}
