import { buildSync } from 'esbuild';
import { expect, test } from 'vitest';
import { openTab } from '../../support/browsers';
import { root } from '../../support/run-node';

/** Runs in the page. */
async function exercise() {
  const { now, pace, setTimeout, setInterval, clearTimeout } = pacer;
  const log = [];
  const note = (name, due) => log.push(now() >= due ? name : `${name}, early`);
  const start = now();
  clearTimeout(+setTimeout(() => log.push('cleared by id'), 1));
  clearTimeout(window.setTimeout(() => log.push('the page’s own'), 1));
  setTimeout(() => queueMicrotask(() => log.push('microtask')), 1.5);
  setTimeout(note, 1.5, 'timeout', start + 1.5);
  await new Promise((resolve) => setTimeout(resolve, 2));
  await new Promise((resolve) => {
    let calls = 0;
    const timer = setInterval(() => ++calls === 3 && resolve(timer.close()), 2.5);
  });
  note('interval', start + 9.5);
  const origin = now();
  const stream = new ReadableStream({ start: (source) => [1.5, 4].map((n) => source.enqueue(n)) });
  for await (const time of pace(stream, { timeOf: (item) => item, origin })) {
    if (note(`item ${time}`, origin + time) === 5) break;
  }
  return { log, locked: stream.locked };
}

test('in Chromium, the timers and pace() keep their order, and are never early', async (context) => {
  const contents = "export { now, pace } from 'frame-pacer'; export * from 'frame-pacer/timers';";
  const stdin = { contents, resolveDir: root };
  const { outputFiles } = buildSync({ stdin, bundle: true, globalName: 'pacer', write: false });
  const page = await openTab(context, 'Chromium');
  await page.addScriptTag({ content: outputFiles[0].text });
  expect(await page.evaluate(exercise)).toEqual({
    log: ['microtask', 'timeout', 'interval', 'item 1.5', 'item 4'],
    locked: false,
  });
});
