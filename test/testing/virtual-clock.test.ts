import { expect, test } from 'vitest';
import { FrameLimiter, sleep } from '../../lib';
import { VirtualClock } from '../../lib/testing';

test('over 100,000 sleeps can end at one instant, if each leads to only a few more', async () => {
  const clock = new VirtualClock();
  let fired = 0;
  async function sleepOften() {
    for (let n = 0; n < 50; n++, fired++) await sleep(n === 0 ? 5 : 0, { clock });
  }
  for (let n = 0; n < 2050; n++) sleepOften();
  await clock.runFor(5, { settle: false });
  expect(fired).toBe(102_500);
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
