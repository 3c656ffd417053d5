import { describe, expect, test } from 'vitest';
import { sleep, sleepSync, sleepUntil, sleepUntilSync } from '../../lib';
import { VirtualClock } from '../../lib/testing';

const aborted = { name: 'AbortError', code: 'ABORT_ERR' };

describe('the sleep functions', () => {
  test('end at their time', async () => {
    const clock = new VirtualClock();
    const ends = [];
    sleepSync(5, { clock });
    sleepUntilSync(8, { clock });
    sleepUntilSync(1, { clock });
    for (const done of [sleep(4, { clock }), sleepUntil(10, { clock }), sleepUntil(0, { clock })]) {
      done.then(() => ends.push(clock.now()));
    }
    await clock.runFor(4);
    expect(ends).toEqual([8, 10, 12]);
  });

  test('can be aborted, before or during the wait', async () => {
    const clock = new VirtualClock();
    const controller = new AbortController();
    const options = { clock, signal: controller.signal };
    const during = sleep(5, options);
    controller.abort();
    await expect(during).rejects.toMatchObject(aborted);
    await expect(sleep(5, options)).rejects.toMatchObject(aborted);
    expect(clock.pending).toBe(0);
  });
});
