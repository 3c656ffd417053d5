import { expect, test } from 'vitest';
import { needPrivilege } from '../../platform/node/privilege';
import { ALL_ON_TIME, play, WAKERS } from './scenario';

/** Reloads are slow, so CI asks for fewer. The limits below hold from about 60. */
const RELOADS = Number(process.env.RELOADS ?? 200);
const BALLAST_MB = 4;
/** Electron 41 itself keeps 0.05 MB of heap and 0.2 MB in all from each page that had Node. */
const HEAP_MB_PER_RELOAD = 0.1;
const RSS_MB_PER_RELOAD = 0.5;
/** Chromium starts and ends pool threads, and opens shared memory, as it sees fit. */
const CHROMIUM_SLACK = 8;

test.for(WAKERS)(
  `${RELOADS} reloads in mid-wait leak nothing, %s waker`,
  { timeout: 300_000 },
  async (waker) => {
    const { before, after, processes, pace } = await play(
      'reloadInMidWait',
      { reloads: RELOADS, ballastMb: BALLAST_MB },
      { waker, timeout: 280_000 },
    );
    // A new process for each page would hide any leak.
    expect(processes).toBe(1);
    expect(pace).toEqual(ALL_ON_TIME);

    const growth = (group, key) => after[group][key] - before[group][key];
    expect(growth('memory', 'contexts')).toBeLessThanOrEqual(1);
    expect(growth('memory', 'heapMb') / RELOADS).toBeLessThan(HEAP_MB_PER_RELOAD);
    expect(growth('memory', 'rssMb') / RELOADS).toBeLessThan(RSS_MB_PER_RELOAD);
    if (process.platform !== 'linux') return;
    expect(after.holdings.timers).toBe(waker === 'thread' ? 0 : 1);
    expect(growth('holdings', 'threads')).toBeLessThan(CHROMIUM_SLACK);
    expect(growth('holdings', 'descriptors')).toBeLessThan(CHROMIUM_SLACK);
  },
);

test('a reload gives the thread its old priority back', async (context) => {
  context.skip(process.platform !== 'linux', "only Linux shows a thread's priority to Node");
  needPrivilege(context, 'high');
  const { before, granted, raised, after } = await play('reloadWithPriority');
  expect({ granted, raised, after }).toEqual({
    granted: 'high',
    raised: Math.min(before, -10),
    after: before,
  });
});

test('a bundled GameLoop runs in a sandboxed renderer, and never early', async () => {
  expect(await play('sandbox', 144)).toEqual({
    node: ['undefined', 'undefined'],
    backend: 'web',
    ticks: 144,
    early: 0,
    blocking: 'ERR_UNSUPPORTED',
  });
});

test('a sandboxed game with a source is even, and ticks on while hidden', {
  retry: 2,
}, async () => {
  const { shown, hidden } = await play('playAndHide');
  expect(shown.rendersPerFrame).toEqual([1]);
  expect(shown.uneven.game).toBeLessThanOrEqual(shown.uneven.limited);
  // The last second's ticks may still be waiting for a throttled timer.
  expect(hidden).toMatchObject({ renders: 0, dropped: 0 });
  expect(hidden.ticks).toBeGreaterThan(110);
});

test.each(WAKERS)('a limiter holds its rate in a hidden window, %s waker', async (waker) => {
  const { shown, hidden } = await play('hide', 180, { waker });
  expect(shown.animationFrames).toBeGreaterThan(0);
  // Chromium has put the page in the background, where its own frames stop.
  expect(hidden).toMatchObject({ visibility: 'hidden', animationFrames: 0 });
  // Throttling would make this 1000 ms. Stalls move single frames, but not the median.
  expect(hidden.stats.frameTimeMs.p50).toBeLessThan(25);
  expect(hidden.stats.frames).toBe(180);
});
