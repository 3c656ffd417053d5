import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { expect, onTestFinished, test } from 'vitest';
import { FrameLimiter, MediaClock } from '../../lib';
import { VirtualClock } from '../../lib/testing';

/** Every frame works for 4 ms. In the middle of every other one, `act` runs. */
async function play(act) {
  const base = new VirtualClock();
  const clock = new MediaClock({ clock: base });
  const limiter = new FrameLimiter({ fps: 50, leadMs: 'auto', clock });
  limiter.start(({ count }) => {
    base.advance(2);
    if (count % 2 === 0) act(clock, limiter);
    base.advance(2);
  });
  while (limiter.counts().frames < 200) await base.runFor(10);
  return limiter;
}

test.each([
  ['forward', (clock) => clock.seek(clock.now() + 1000)],
  ['back', (clock) => clock.seek(clock.now() - 1000)],
  ['and calls endWork()', (clock, limiter) => [clock.seek(0), limiter.endWork()]],
  ['and reads overdueMs', (clock, limiter) => [clock.seek(0), limiter.overdueMs]],
])('a frame that seeks %s is no sample of work', async (_, act) => {
  const limiter = await play(act);
  const history = limiter.history();
  expect(history.slice(0, 4).map((frame) => 'workMs' in frame)).toEqual([true, false, true, false]);
  expect(limiter.stats().workMs.mean).toBeCloseTo(4);
  const steady = await play(() => {});
  expect(history.at(-1).leadMs).toBeCloseTo(steady.history().at(-1).leadMs, 1);
});

test('work that ended before the seek counts', async () => {
  const limiter = await play((clock, limiter) => [limiter.endWork(), clock.seek(0)]);
  expect(limiter.stats().workMs.mean).toBeCloseTo(3);
});

test('the channel still gets every frame, with a number for its work', async () => {
  const works = [];
  const hear = ({ workMs }) => works.push(workMs);
  subscribe('frame-pacer:frame', hear);
  onTestFinished(() => unsubscribe('frame-pacer:frame', hear));
  await play((clock) => clock.seek(0));
  expect(works.filter(Number.isFinite)).toHaveLength(200);
});
