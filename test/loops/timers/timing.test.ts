// Where our timers differ from Node's.

import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { now } from '../../../lib';
import { setInterval, setTimeout } from '../../../lib/loops/timers';
import { VirtualClock } from '../../../lib/testing';
import { setDefaultClock } from '../../../lib/wait/real-clock';

afterEach(() => setDefaultClock(null));

function virtual() {
  const clock = new VirtualClock();
  setDefaultClock(clock);
  const times = [];
  return { clock, times, stamp: () => times.push(now()) };
}

test('a delay keeps its fraction, and has no floor or ceiling', async () => {
  const { clock, times, stamp } = virtual();
  for (const delay of [2 ** 32, 1.75, '0.25', 0, Infinity]) setTimeout(stamp, delay);
  await clock.runFor(1e12);
  expect(times).toEqual([0, 0.25, 1.75, 2 ** 32]);
});

test.each([undefined, null, NaN, -5])('an interval of %o has Node’s 1 ms', async (delay) => {
  const { clock, times, stamp } = virtual();
  setInterval(stamp, delay);
  await clock.runFor(3);
  expect(times).toEqual([1, 2, 3]);
});

test('timers that are due together fire in the order in which they were set or repeated', async () => {
  const { clock } = virtual();
  const log = [];
  setInterval(() => log.push('interval'), 1);
  setTimeout(() => log.push('first'), 1);
  setTimeout(() => log.push('second'), 2);
  await clock.runFor(2);
  expect(log).toEqual(['interval', 'first', 'second', 'interval']);
});

test('an interval does not drift', async () => {
  const { clock, times } = virtual();
  setInterval(() => times.push(now()) && clock.advance(3), 1000 / 60);
  await clock.runFor(60_000);
  expect(times).toHaveLength(3600);
  expect(times.at(-1)).toBeCloseTo(60_000, 9);
});

test('after a stall an interval runs once, and is then back on its grid', async () => {
  const { clock, times, stamp } = virtual();
  setInterval(stamp, 10);
  await clock.runFor(10);
  clock.advance(45);
  await clock.runFor(20);
  expect(times).toEqual([10, 55, 60, 70]);
});

test('refresh() starts a new grid, from inside the callback too', async () => {
  const { clock, times, stamp } = virtual();
  const timer = setInterval(() => {
    if (stamp() !== 2) return;
    clock.advance(1);
    timer.refresh();
  }, 10);
  await clock.runFor(4);
  timer.refresh();
  await clock.runFor(41);
  expect(times).toEqual([14, 24, 35, 45]);
  expect(clock.pending).toBe(1);
});

test('whatever its callbacks cost, an interval runs at most once for each point of its grid', () =>
  fc.assert(
    fc.asyncProperty(
      fc.integer({ min: 1, max: 80 }),
      fc.array(fc.nat(200), { minLength: 1, maxLength: 20 }),
      async (quarters, work) => {
        const { clock, times, stamp } = virtual();
        const periodMs = quarters / 4;
        const timer = setInterval(() => {
          clock.advance(work[stamp() - 1] / 4);
          if (times.length === work.length) timer.close();
        }, periodMs);
        await clock.runFor(10_000);
        let [last, free] = [0, 0];
        for (const [index, cost] of work.entries()) {
          last = Math.max(free, (Math.floor(last / periodMs) + 1) * periodMs);
          free = last + cost / 4;
          expect(times[index]).toBe(last);
        }
      },
    ),
  ));

test.each([0, 1e-320, 1e-12])('an interval of %d ms lets the event loop turn', async (delay) => {
  const callback = vi.fn();
  const timer = setInterval(callback, delay);
  await vi.waitUntil(() => callback.mock.calls.length > 10, 20_000);
  timer.close();
});

test('on real time nothing fires early, not even an endless delay', async () => {
  const never = vi.fn();
  const endless = setTimeout(never, Infinity);
  for (let delay = 0.05; delay < 3; delay += 0.13) {
    const start = now();
    const end = await new Promise((resolve) => setTimeout(() => resolve(now()), delay));
    expect(end).toBeGreaterThanOrEqual(start + delay);
  }
  endless.close();
  expect(never).not.toHaveBeenCalled();
});
