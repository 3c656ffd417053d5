import { expect, test } from 'vitest';
import { FrameLimiter, sleep } from '../../lib';
import { VirtualClock } from '../../lib/testing';

test('any number of sleeps can share a deadline, and each can be followed by another', async () => {
  const clock = new VirtualClock();
  let fired = 0;
  for (let n = 0; n < 100_010; n++) {
    sleep(5, { clock })
      .then(() => sleep(0, { clock }))
      .then(() => fired++);
  }
  await clock.runFor(5, { settle: false });
  expect(fired).toBe(100_010);
});

test('many uncapped loops are caught about as soon as one', async () => {
  const clock = new VirtualClock();
  let frames = 0;
  for (let n = 0; n < 100; n++) new FrameLimiter({ fps: Infinity, clock }).start(() => frames++);
  await expect(clock.runFor(1, { settle: false })).rejects.toThrow(/stands still/);
  expect(frames).toBeLessThan(120_000);
});

test.each([
  [true, 'ERR_INVALID_ARG_TYPE'],
  [{ settle: 'yes' }, 'ERR_INVALID_ARG_TYPE'],
  [{ setle: true }, 'ERR_UNKNOWN_OPTION'],
  [{ settle: true, timeoutMs: 0 }, 'ERR_OUT_OF_RANGE'],
])('runFor refuses %o, and no time passes', async (options, code) => {
  const clock = new VirtualClock();
  await expect(clock.runFor(10, options)).rejects.toMatchObject({ code });
  await clock.runFor(1);
  expect(clock.now()).toBe(1);
});
