import { gzipSync } from 'node:zlib';
import { buildSync } from 'esbuild';
import { expect, test } from 'vitest';
import { openTab } from '../support/browsers';
import { root } from '../support/run-node';
import { R, sum } from './support';

/** For a browser, esbuild refuses any import of Node's. */
function bundle() {
  return buildSync({
    stdin: {
      contents: "import * as timing from 'frame-pacer/timing'; globalThis.timing = timing;",
      resolveDir: root,
    },
    bundle: true,
    minify: true,
    platform: 'browser',
    write: false,
  }).outputFiles[0].text;
}

test('frame-pacer/timing bundles for a browser in under 11.2 kB, gzipped', () => {
  expect(gzipSync(bundle()).length).toBeLessThan(11_200);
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
  const page = await openTab(context, 'Chromium');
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

/** Runs in the page: plays a canvas into a video, and returns the first frames that a limiter passes. */
function recordVideo(count) {
  const canvas = Object.assign(document.createElement('canvas'), { width: 32, height: 16 });
  const video = document.body.appendChild(document.createElement('video'));
  const painter = timing.limitAnimationFrames({ fps: 60 }, (frame) => {
    const context = canvas.getContext('2d');
    context.fillStyle = frame.count % 2 ? 'black' : 'white';
    context.fillRect(0, 0, 32, 16);
  });
  Object.assign(video, { muted: true, srcObject: canvas.captureStream() }).play();
  const frames = [];
  return new Promise((resolve) => {
    const handle = timing.limitAnimationFrames(
      { fps: 10, source: video },
      ({ slot }, { width }) => {
        if (frames.push({ slot, width }) < count) return;
        handle.stop();
        painter.stop();
        resolve(frames);
      },
    );
  });
}

test('in Chromium, limitAnimationFrames takes the frames of a video element', async (context) => {
  const page = await openTab(context, 'Chromium');
  await page.addScriptTag({ content: bundle() });
  const frames = await page.evaluate(recordVideo, 5);
  expect(frames.map(({ width }) => width)).toEqual(Array(5).fill(32));
  expect(new Set(frames.map(({ slot }) => slot)).size).toBe(5);
});
