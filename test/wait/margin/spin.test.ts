import { describe, expect, test } from 'vitest';
import { FrameLimiter } from '../../../lib';
import { seeded } from '../../../sim/random';
import { fakeSystem } from '../../support/fake-backend';

describe.each(['async', 'blocking'])("the 'auto' margin of %s waits", (mode) => {
  /** `run(ms)` resolves with the statistics of that stretch, and the share of it that was spun. */
  function pace(options, script, { quota, workMs = () => 0 } = {}) {
    const { os, clock } = fakeSystem(script, quota);
    const limiter = new FrameLimiter({ ...options, clock });
    if (mode === 'async') limiter.start(() => os.work(workMs()));
    const run = async (ms) => {
      const { time, spunMs } = os;
      limiter.resetStats();
      if (mode === 'async') await os.runFor(ms);
      while (os.time < time + ms) {
        limiter.waitSync();
        os.work(workMs());
      }
      return { ...limiter.stats(), spun: (os.spunMs - spunMs) / (os.time - time) };
    };
    return { os, clock, run };
  }

  test.each([0.02, 0.15, 0.4])('settles just above an overshoot of %d ms', async (overshoot) => {
    const random = seeded();
    const { run } = pace({ fps: 100 }, { wakeFor: (time) => time + overshoot + 0.03 * random() });
    await run(3000);
    const stats = await run(2000);
    expect(stats.latenessMs.max).toBe(0);
    expect(stats.spun).toBeLessThan(0.008);
    expect(stats.spinShare).toBeCloseTo(stats.spun, 3);
  });

  test('is bounded whatever the period: one tick in 8 s costs next to nothing', async () => {
    const { run } = pace({ periodMs: 8000 }, { wakeFor: (time) => time + 0.1 });
    const stats = await run(800_000);
    expect(stats.latenessMs.max).toBe(0);
    expect(stats.spun * 8000).toBeLessThan(0.5);
  });

  test('does not turn one 200 ms oversleep into lasting spin', async () => {
    let once = 0;
    const wakeFor = (time) => {
      const late = once;
      once = 0;
      return time + 0.05 + late;
    };
    const { run } = pace({ fps: 144 }, { wakeFor });
    await run(3000);
    const before = await run(1000);
    once = 200;
    expect((await run(250)).latenessMs.max).toBeGreaterThan(190);
    expect((await run(1000)).spun).toBeLessThan(before.spun * 1.1);
  });

  test('comes down within two seconds of a bad spell', async () => {
    let overshoot = 0.5;
    const { run } = pace({ fps: 60 }, { wakeFor: (time) => time + overshoot });
    await run(3000);
    overshoot = 0.05;
    await run(2000);
    expect((await run(1000)).spun).toBeLessThan(0.004);
  });

  test('stays small on a busy machine, where no spin hides a wait for the core', async () => {
    const random = seeded();
    const wakeFor = (time) => time + (random() < 0.15 ? 0.3 + 3 * random() : 0.01);
    const { run } = pace({ fps: 144 }, { wakeFor });
    await run(2000);
    expect((await run(5000)).spun).toBeLessThan(0.01);
  });

  test('learns nothing from overruns', async () => {
    const random = seeded();
    const workMs = () => (random() < 0.5 ? 10.4 : 0);
    const { run } = pace({ fps: 100 }, { wakeFor: (time) => time + 0.02 }, { workMs });
    await run(2000);
    expect((await run(2000)).spun).toBeLessThan(0.005);
  });

  test.each([30, 60, 144])('holds %d fps on a timer that ticks every 15.625 ms', async (fps) => {
    const wakeFor = (time) => Math.ceil(time / 15.625) * 15.625;
    const { run } = pace({ fps }, { wakeFor, resolutionMs: 15.625 });
    const stats = await run(5000);
    expect(stats.fps).toBeCloseTo(fps, 1);
    expect(stats.latenessMs.max).toBeLessThan(0.01);
  });

  test.each([undefined, 0.03, 0])('keeps to a spin budget of %s', async (share) => {
    const random = seeded();
    const { clock, run } = pace({ fps: 1000 }, { wakeFor: (time) => time + 0.3 * random() ** 2 });
    if (share !== undefined) clock.budget.setShare(share);
    await run(500);
    const { spun } = await run(3000);
    expect(spun).toBeLessThanOrEqual((share ?? 0.1) * 1.04);
    expect(spun).toBeGreaterThanOrEqual((share ?? 0.1) * 0.5);
  });

  test('spins only in the room that a CPU quota leaves', async () => {
    let work = 0.05;
    let throttles = 0;
    const random = seeded();
    const quota = (os) => ({ cores: 0.3, usedMs: os.busyMs, throttles: () => throttles });
    const script = { wakeFor: (time) => time + 0.3 * random() };
    const { run } = pace({ fps: 1000 }, script, { quota, workMs: () => work });
    await run(5000);
    expect((await run(1000)).spun).toBeGreaterThan(0.03);
    throttles += 1;
    await run(110);
    expect((await run(200)).spun).toBe(0);
    work = 0.21;
    await run(200);
    expect((await run(3000)).spun).toBe(0);
  });
});

test('an event loop that is busy teaches the margin nothing', async () => {
  const { os, clock } = fakeSystem({ wakeFor: (time) => time + 0.02 });
  new FrameLimiter({ fps: 100, clock }).start(() => {});
  await os.runFor(2005);
  for (let frame = 0; frame < 200; frame++) {
    os.work(5.3);
    await os.runFor(4.7);
  }
  const before = os.spunMs;
  await os.runFor(100);
  expect((os.spunMs - before) / 10).toBeLessThan(0.29);
});

describe('thread priority', () => {
  test('falls back to the highest level that can be had, and says why', () => {
    const { clock } = fakeSystem({ levels: ['normal', 'high'] });
    expect(clock.setPriority('realtime')).toEqual({
      requested: 'realtime',
      granted: 'high',
      reason: 'no realtime',
    });
    expect(clock.setPriority('normal')).toEqual({
      requested: 'normal',
      granted: 'normal',
      reason: null,
    });
  });

  test("refuses endless spinning at 'realtime', whichever comes first", async () => {
    const { os, clock } = fakeSystem({ levels: ['normal', 'high', 'realtime'] });
    const spinner = new FrameLimiter({ fps: 100, spinMs: Infinity, clock }).start(() => {});
    expect(clock.setPriority('realtime')).toMatchObject({
      granted: 'high',
      reason: expect.stringMatching(/Infinity/),
    });
    await spinner.stop();
    expect(clock.setPriority('realtime').granted).toBe('realtime');
    expect(() => new FrameLimiter({ fps: 100, spinMs: Infinity, clock })).toThrow(/realtime/);

    const longerThanThePeriod = new FrameLimiter({ fps: 100, spinMs: 50, clock });
    while (os.time < 10_000) longerThanThePeriod.waitSync();
    expect(os.spunMs / os.time).toBeLessThan(0.52);
  });
});
