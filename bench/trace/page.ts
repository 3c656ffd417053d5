// How soon the page of a full recording opens, and how long it takes to draw a step of a zoom.

import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { FrameLimiter } from 'frame-pacer';
import { VirtualClock } from 'frame-pacer/testing';
import { recordFrames } from 'frame-pacer/trace';
import type { Browser } from 'puppeteer-core';
import { BROWSERS, launchBrowser } from '../../scripts/support/browsers';
import { median, printTable, quantile } from './support';

const FRAMES = 100_000;
const ROUNDS = 3;
const STEPS = 15;

/** About one frame in 50 is late. */
async function save(loops: number, path: string): Promise<void> {
  const recording = recordFrames({ maxFrames: FRAMES });
  const clock = new VirtualClock();
  const limiters = Array.from({ length: loops }, (_, room) =>
    new FrameLimiter({ fps: 240, clock, name: `room-${room}` }).start(({ count }) => {
      if (room === 0 && count % 50 === 0) clock.advance(6 + (count % 13) / 3);
    }),
  );
  await clock.runFor((1.05 * 1000 * FRAMES) / loops / 240);
  await Promise.all([...limiters.map((limiter) => limiter.stop()), recording.stop()]);
  await recording.save(path);
}

// These run in the page. They are text, because tsx would add its own helpers to a function.
const PAINTED =
  'new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))';
const ZOOM_IN_AND_OUT = `(async () => {
  const times = [];
  for (const id of ['zoom-in', 'zoom-out']) {
    for (let step = 0; step < ${STEPS}; step++) {
      const began = performance.now();
      document.getElementById(id).click();
      // Reading a pixel makes the browser finish the drawing that it would put off.
      document.getElementById('frames').getContext('2d').getImageData(0, 0, 1, 1);
      times.push(performance.now() - began);
      await ${PAINTED};
    }
  }
  return times;
})()`;

async function measure(browser: Browser, path: string): Promise<string[]> {
  const opens: number[] = [];
  const steps: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const page = await browser.newPage();
    await page.setViewport({ width: 1280, height: 1200 });
    await page.goto(pathToFileURL(path).href);
    opens.push((await page.evaluate(PAINTED)) as number);
    steps.push(...((await page.evaluate(ZOOM_IN_AND_OUT)) as number[]));
    await page.close();
  }
  return [median(opens), median(steps), quantile(steps, 0.9)].map((ms) => ms.toFixed(0));
}

async function main(): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'frame-pacer-bench-'));
  const pages = [1, 300].map((loops) => ({ loops, path: join(folder, `${loops}.html`) }));
  const rows = [['Browser', 'Loops', 'MB', 'Opens, ms', 'Zoom step P50, ms', 'P90']];
  try {
    for (const { loops, path } of pages) await save(loops, path);
    for (const name of BROWSERS) {
      const browser = await launchBrowser(name);
      try {
        for (const { loops, path } of pages) {
          const size = (statSync(path).size / 1e6).toFixed(1);
          rows.push([name, String(loops), size, ...(await measure(browser, path))]);
        }
      } finally {
        await browser.close();
      }
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
  printTable(
    'The page',
    `100,000 frames, opened ${ROUNDS} times in a headless browser, timed from navigation to the first paint after loading, then zoomed ${STEPS} steps in and out.`,
    rows,
  );
}

main();
