// Runs the example game. With --screenshot, retakes the manual's picture of it instead.

import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { driveExample } from './electron/drive-example';
import { findElectron } from './electron/install';
import { electronArgs, hasDisplay, withDisplay } from './electron/launch';
import { stageApp } from './electron/stage';
import { fail, root, run } from './support/shell';

/** Long enough for start-up to leave the graphs, and for the demo to break into the wall. */
const DEMO_MS = 20_000;

async function takeScreenshot(): Promise<void> {
  const { app, page } = await driveExample();
  try {
    await pause(DEMO_MS);
    // Just after a hit, so that there are sparks.
    await page.$eval('#score', (score) =>
      new Promise((resolve) =>
        new MutationObserver(resolve).observe(score, { childList: true }),
      ).then(() => {}),
    );
    await page.screenshot({ path: join(root, 'docs/electron.png') });
    console.log('Wrote docs/electron.png');
  } finally {
    await app.close();
  }
}

const { screenshot } = parseArgs({ options: { screenshot: { type: 'boolean' } } }).values;
if (!screenshot) {
  if (!hasDisplay) fail('There is no display to play on. --screenshot works without one.');
  run(findElectron(), electronArgs(stageApp('example')));
} else if (hasDisplay) {
  takeScreenshot();
} else {
  run(...withDisplay(process.execPath, [...process.execArgv, ...process.argv.slice(1)]));
}
