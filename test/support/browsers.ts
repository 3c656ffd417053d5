import { afterAll } from 'vitest';
import { findBrowser, howToGet, launchBrowser } from '../../scripts/support/browsers';
import { need } from './tools';

export { BROWSERS } from '../../scripts/support/browsers';

const running = new Map();
afterAll(() => Promise.all([...running.values()].map(async (browser) => (await browser).close())));

/** Opens a Puppeteer page for the running test, in a browser that the tests of a file share. */
export async function openTab(context, name, options = {}) {
  need(context, findBrowser(name), howToGet(name));
  const key = JSON.stringify([name, options]);
  if (!running.has(key)) running.set(key, launchBrowser(name, options));
  const page = await (await running.get(key)).newPage();
  context.onTestFinished(() => page.close());
  return page;
}
