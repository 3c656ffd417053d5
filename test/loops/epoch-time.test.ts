import { expect, test } from 'vitest';
import { MediaClock, now, pace, sleepUntil, sleepUntilSync, systemClock } from '../../lib';
import { VirtualClock } from '../../lib/testing';

test.each([
  ['sleepUntil', (time) => sleepUntil(time)],
  ['sleepUntilSync', (time) => sleepUntilSync(time, { clock: systemClock })],
  ['systemClock.sleepUntilSync', (time) => systemClock.sleepUntilSync(time)],
  ['systemClock.schedule', (time) => new Promise((done) => systemClock.schedule(time, done))],
  ['pace', (time) => pace([time], { timeOf: (item) => item, origin: 0 }).next()],
])('%s refuses a time of Date.now(), and takes it once converted', async (_, waitUntil) => {
  const time = Date.now() + 2;
  await expect(async () => waitUntil(time)).rejects.toMatchObject({
    name: 'RangeError',
    code: 'ERR_OUT_OF_RANGE',
    message: expect.stringContaining('now() + (time - Date.now())'),
  });
  await waitUntil(now() + (time - Date.now()));
});

test('any other clock may show such times', async () => {
  const time = Date.now();
  const virtual = new VirtualClock();
  sleepUntilSync(time, { clock: virtual });
  expect(virtual.now()).toBe(time);

  const wall = new MediaClock();
  wall.seek(time);
  await sleepUntil(time + 1, { clock: wall });
  expect(wall.now()).toBeGreaterThanOrEqual(time + 1);
});
