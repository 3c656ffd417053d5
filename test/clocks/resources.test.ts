import { describe, expect, it, vi } from 'vitest';
import { FrameLimiter, MediaClock, SyncedClock, sleepUntil } from '../../lib';
import { VirtualClock } from '../../lib/testing';
import { fakeSystem } from '../support/fake-backend';
import { evaluate, runScript } from '../support/run-node';

it('moves 1,000 waits with one call to its base', () => {
  const base = new VirtualClock();
  const clock = new MediaClock({ clock: base });
  for (let n = 1; n <= 1000; n++) sleepUntil(n, { clock });
  const schedule = vi.spyOn(base, 'schedule');
  clock.speed = 2;
  clock.seek(-50);
  expect(schedule.mock.calls.map(([deadline]) => deadline)).toEqual([0.5, 25.5]);
  expect(base.pending).toBe(1);
});

it('costs a crowd of limiters the wakes and the spin that its base would', async () => {
  const costs = [];
  for (const derive of [(clock) => clock, (clock) => new MediaClock({ clock })]) {
    const { os, clock: base } = fakeSystem({ wakeFor: (time) => time + 0.05 });
    const clock = derive(base);
    const times = [];
    for (let n = 0; n < 20; n++) {
      new FrameLimiter({ fps: 60, origin: n % 5, clock }).start(() => void times.push(os.time));
    }
    await os.runFor(1000);
    costs.push({ wakes: os.wakes, spunMs: os.spunMs, times });
  }
  expect(costs[0].times.length).toBeGreaterThan(1100);
  expect(costs[1]).toEqual(costs[0]);
});

it('keeps the process alive only while some wait on the stack asks for that', () => {
  const { os, clock: base } = fakeSystem();
  const clock = new MediaClock({ clock: new SyncedClock({ clock: base }) });
  const first = clock.schedule(10, () => {});
  const second = clock.schedule(20, () => {});
  const alive = [
    () => first.unref(),
    () => second.unref(),
    () => clock.seek(5),
    () => second.ref(),
    () => clock.pause(),
    () => clock.resume(),
    () => second.cancel(),
    () => second.ref(),
  ].map((step) => {
    step();
    return os.alive;
  });
  expect(alive).toEqual([true, false, false, true, false, true, false, false]);
});

it.each([MediaClock, SyncedClock])('tags a %o, so that Vue leaves it unwrapped', (Kind) => {
  expect(Object.prototype.toString.call(new Kind())).toBe(`[object ${Kind.name}]`);
});

describe.concurrent('in a real process', () => {
  it('waits for a sleep, but not for an unreferenced limiter or a paused clock', async () => {
    const result = await runScript(`
      const { MediaClock, SyncedClock, FrameLimiter, sleep, sleepUntil } = pacer;
      const source = new SyncedClock();
      source.observe(Date.now());
      const clock = new MediaClock({ clock: source, speed: 2 });
      const limiter = new FrameLimiter({ fps: 100, clock });
      limiter.start(() => {});
      limiter.unref();
      sleep(1, { clock: new MediaClock({ paused: true }) }).then(() => console.log('paused'));
      await sleepUntil(60, { clock });
      console.log(clock.now() >= 60);
    `);
    expect(result).toMatchObject({ code: 0, stdout: 'true\n', stderr: '' });
  });

  it('holds no more memory after many readings and waits than after a few', async () => {
    const growth = await evaluate(
      `
      const base = new (require('frame-pacer/testing').VirtualClock)();
      const clock = new pacer.SyncedClock({ clock: base });
      clock.schedule(1e12, () => {});
      const heapAfter = (count) => {
        for (let n = 0; n < count; n++) {
          base.advance(n % 100 ? 0 : 250);
          clock.observe(base.now() + (n % 7 ? -Math.random() : 1e9 * Math.random()));
          clock.schedule(clock.now() + n - 500, () => {}, { spinMs: n }).cancel();
        }
        gc();
        return process.memoryUsage().heapUsed;
      };
      const before = heapAfter(30_000);
      return heapAfter(150_000) - before;
      `,
      { flags: ['--expose-gc'] },
    );
    expect(growth).toBeLessThan(500_000);
  });
});

it('puts only a few waits on its base for sleeps that each have their own spinMs', async () => {
  const base = new VirtualClock();
  const clock = new MediaClock({ clock: base });
  const order = [];
  for (let n = 0; n < 3000; n++) {
    sleepUntil(3000 - n, { clock, spinMs: 0.1 + n / 1000 }).then(() => order.push(clock.now()));
  }
  expect(base.pending).toBeLessThan(10);
  await base.runFor(3000);
  expect(order).toEqual(Array.from({ length: 3000 }, (_, n) => n + 1));
});
