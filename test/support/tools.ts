import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

export function findOnPath(...names) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

/** Skips the running test, saying what is missing. In CI a missing tool is a failure instead. */
export function need(context, found, hint) {
  if (found) return found;
  if (process.env.CI) throw new Error(`Missing tool: ${hint}`);
  console.warn(`Skipped "${context.task.name}". Missing tool: ${hint}`);
  return context.skip();
}

/** Opens a page in headless Chromium, which closes when the running test ends. */
export async function openPage(context, options) {
  const executablePath = need(
    context,
    process.env.CHROMIUM_PATH ?? findOnPath('chromium', 'chromium-browser', 'google-chrome'),
    'Chromium (apt-get install chromium, or set CHROMIUM_PATH)',
  );
  const browser = await chromium.launch({
    executablePath,
    args: ['--disable-gpu', '--disable-quic', '--disable-background-networking'],
  });
  context.onTestFinished(() => browser.close());
  return browser.newPage(options);
}
