import { expect, test } from 'vitest';
import { FrameLimiter, sleep, sleepSync, sleepUntil, sleepUntilSync } from '../../lib';
import { VirtualClock } from '../../lib/testing';

test("a user's clock gets only the documented options, and its callback is never early", async () => {
  const base = new VirtualClock();
  const seen = new Set();
  const clock = {
    now: () => base.now(),
    sleepUntilSync(deadline, options) {
      seen.add(Object.keys(options).join());
      sleepUntilSync(deadline, { ...options, clock: base });
    },
    schedule(deadline, callback, options) {
      seen.add(Object.keys(options).join());
      sleepUntil(deadline, { ...options, clock: base }).then(() => callback());
      return { cancel() {}, ref() {}, unref() {} };
    },
  };
  const limiter = new FrameLimiter({ fps: 50, clock });
  sleepSync(5, { clock });
  const times = [limiter.waitSync().time];
  limiter.start(({ time }) => times.push(time));
  sleep(3, { clock }).then(() => times.push(clock.now()));
  await base.runFor(45);
  expect(times).toEqual([25, 28, 45, 65]);
  expect([...seen]).toEqual(['spinMs']);
});
