import { gzipSync } from 'node:zlib';
import { buildSync } from 'esbuild';
import { expect, test } from 'vitest';
import { root } from '../support/run-node';
import { openPage } from '../support/tools';
import { R, sum } from './support';

/** For a browser, esbuild refuses any import of Node's. */
function bundle() {
  return buildSync({
    stdin: { contents: "globalThis.timing = require('frame-pacer/timing');", resolveDir: root },
    bundle: true,
    minify: true,
    platform: 'browser',
    write: false,
  }).outputFiles[0].text;
}

test('frame-pacer/timing bundles for a browser in under 12 kB, gzipped', () => {
  expect(gzipSync(bundle()).length).toBeLessThan(12_000);
});

/** Runs in the page: the times of 240 animation frames, and of those that each limiter let pass. */
function record(rates) {
  const limited = rates.map((fps) => {
    const times = [];
    return { times, handle: timing.limitAnimationFrames({ fps }, ({ time }) => times.push(time)) };
  });
  const delivered = [];
  return new Promise((resolve) => {
    requestAnimationFrame(function next(time) {
      if (delivered.push(time) < 240) return requestAnimationFrame(next);
      for (const { handle } of limited) handle.stop();
      resolve({ delivered, passed: limited.map(({ times }) => times) });
    });
  });
}

test('in Chromium, limitAnimationFrames holds 30 and 45 fps on average', async (context) => {
  const page = await openPage(context);
  await page.addScriptTag({ content: bundle() });
  const rates = [30, 45];
  const { delivered, passed } = await page.evaluate(record, rates);

  const gaps = delivered.slice(1).map((time, n) => time - delivered[n]);
  const stalls = gaps.filter((gapMs) => gapMs > 1.5 * R);
  for (const [index, fps] of rates.entries()) {
    const frames = passed[index].length - 1;
    const due = (sum(gaps) * fps) / 1000;
    // No limiter can run a frame while a busy browser delivers none.
    const lost = sum(stalls.map((gapMs) => Math.ceil((gapMs * fps) / 1000) - 1));
    expect(frames).toBeLessThanOrEqual(due + 1);
    expect(frames).toBeGreaterThanOrEqual(due - lost - 1.5);
    expect(delivered).toEqual(expect.arrayContaining(passed[index]));
  }
});
