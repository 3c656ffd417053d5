// Puppeteer keeps its pages visible and unthrottled, so this test starts Chromium by itself.

import { spawn } from 'node:child_process';
import { on, once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { CHROMIUM_FLAGS, findBrowser, howToGet } from '../../../scripts/support/browsers';
import { need } from '../../support/tools';
import { bundleText, makeApp, programText, serveForTest } from './project';

async function runUnattended(context, script) {
  const executable = need(context, findBrowser('Chromium'), howToGet('Chromium'));
  const { origin, server } = await serveForTest({
    'index.html': '<script src="main.js"></script>',
    'main.js': script,
  });
  const flags = [
    '--headless',
    '--no-first-run',
    ...CHROMIUM_FLAGS,
    '--disable-popup-blocking',
    `--user-data-dir=${makeApp({})}`,
  ];
  const browser = spawn(executable, [...flags, `${origin}/index.html`], { stdio: 'ignore' });
  const exited = once(browser, 'exit');
  onTestFinished(() => browser.kill() && exited);
  for await (const [{ url }] of on(server, 'request')) {
    const [, report] = url.split('/report/');
    if (report) return JSON.parse(decodeURIComponent(report));
  }
}

test('a hidden page does not spin, and does not burst on its return', async (context) => {
  const { error, hidden, back } = await runUnattended(context, bundleText(programText('hide')));
  expect(error).toBeUndefined();
  expect(hidden).toMatchObject({ waker: 'setTimeout', spinShare: 0 });
  expect(hidden.frames).toBeGreaterThan(0);
  // Even before the browser throttles it, a timer lasts a millisecond. A message takes far less.
  expect(hidden.uncapped).toBeLessThan(5000);

  expect(back.waker).toBe('Atomics.waitAsync');
  expect(back.frames).toBeLessThanOrEqual(back.due + 2);
  expect(back.intervals).toBeLessThanOrEqual(back.due + 2);
  // The first frame may make up for 250 ms.
  expect(back.ticks).toBeLessThanOrEqual(back.due + 2 + 25);
});

const PLAY_AND_HIDE = `
  (async () => {
    const shown = await countUneven(240);
    const watch = startGame();
    open('about:blank');
    await new Promise((resolve) => document.addEventListener('visibilitychange', resolve));
    return { shown, hidden: await watch(3000) };
  })()
    .catch((error) => ({ error: error.stack }))
    .then((report) => fetch('/report/' + encodeURIComponent(JSON.stringify(report))));`;

test('a game with a source is even while shown, and ticks on while hidden', {
  retry: 2,
}, async (context) => {
  const script = bundleText(programText('window-game') + PLAY_AND_HIDE);
  const { error, shown, hidden } = await runUnattended(context, script);
  expect(error).toBeUndefined();
  expect(shown.rendersPerFrame).toEqual([1]);
  expect(shown.uneven.game).toBeLessThanOrEqual(shown.uneven.limited);
  // The last second's ticks may still be waiting for a throttled timer.
  expect(hidden).toMatchObject({ renders: 0, dropped: 0 });
  expect(hidden.ticks).toBeGreaterThan(110);
});
