import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { FrameLimiter, GameLoop, MediaClock, pace, sleepUntil } from '../../lib';
import { timelineOf } from '../../lib/wait/clock-bridge';
import { workingProgram } from '../support/working-program';

/** Requests that take 0.3 ms at the median, and now and then several times that. */
const request = (random) =>
  0.3 * Math.exp(0.6 * Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random()));

describe.each([
  ['in Node', {}],
  ['in a host with no call after a batch', { seesBatches: false }],
])('%s', (_, host) => {
  test('an idle program has no hold, and one wake for each frame', async () => {
    const { os, run, loop } = workingProgram(host);
    loop({ fps: 60 }, 2);
    const { frames, holdsMs } = await run(5000);
    expect([holdsMs, os.wakes]).toEqual([[], frames.length]);
  });

  test('the hold comes within 2 s of the work, is slept, and goes within 5 s of its end', async () => {
    const { run, loop, messages } = workingProgram(host);
    loop({ fps: 60 }, 2);
    await run(1000);
    await run(2000, 600, request);
    const working = await run(10_000, 600, request);
    expect(working.lateShare).toBeLessThan(0.01);
    expect(working.spinShare).toBeLessThan(0.005);
    await run(5000);
    expect(messages.served).toBe(messages.sent);
    expect((await run(2000)).holdsMs).toEqual([]);
  });

  test('it rests while there is no other work, and is back with the first late frame', async () => {
    const { run, loop } = workingProgram(host);
    loop({ fps: 60 }, 2);
    await run(3000, 600, request);
    await run(600);
    expect((await run(1000)).holdsMs).toEqual([]);
    const { frames, lateShare } = await run(1000, 600, request);
    expect(Math.round(lateShare * frames.length)).toBeLessThanOrEqual(1);
  });

  test.each([
    ['a fixed spinMs', { spinMs: 0.1 }, undefined],
    ['a spin budget of 0', {}, 0],
  ])('%s turns it off', async (_, options, share) => {
    const { clock, run, loop } = workingProgram(host);
    clock.budget.setShare(share);
    loop({ fps: 60, ...options }, 2);
    const { holdsMs, lateShare } = await run(5000, 600, request);
    expect(holdsMs).toEqual([]);
    expect(lateShare).toBeGreaterThan(0.1);
  });

  test.each([20, 60, 240])('handlers of 30 ms leave it at zero, at %d fps', async (fps) => {
    const { run, loop } = workingProgram(host);
    loop({ fps });
    expect((await run(10_000, 15, 30)).holdsMs).toEqual([]);
  });

  test('a crowd has none', async () => {
    const { run, loop } = workingProgram(host);
    for (let n = 0; n < 200; n++) loop({ fps: 60, origin: n / 12 });
    await run(200, 600, request);
    expect((await run(1000, 600, request)).holdsMs).toEqual([]);
  });

  test('it takes little of a thread that has nothing to spare', async () => {
    const { os, run, loop } = workingProgram(host);
    loop({ fps: 144 });
    const slice = () => {
      os.work(2);
      os.deliver(os.time, slice);
    };
    os.deliver(0, slice);
    await run(2000);
    expect((await run(5000)).heldShare).toBeLessThan(0.07);
  });
});

test.each([
  [
    'a GameLoop',
    (clock, note) => new GameLoop({ tickRate: 50, clock, update: (_, tick) => note(tick) }).start(),
  ],
  [
    'a loop on a derived clock',
    (clock, note) =>
      new FrameLimiter({ fps: 25, clock: new MediaClock({ clock, speed: 2 }) }).start(note),
  ],
  [
    'sleeps',
    async (clock, note) => {
      for (let time = 20; ; time += 20) note(await sleepUntil(time, { clock }));
    },
  ],
  [
    'pace()',
    async (clock, note) => {
      for await (const item of pace(Array(1000).fill(0), { durationOf: () => 20, clock }))
        note(item);
    },
  ],
])('the hold serves %s too', async (_, start) => {
  const { os, clock, run } = workingProgram();
  const times = [];
  start(clock, () => void times.push(os.time));
  await run(2000, 600, request);
  times.length = 0;
  await run(6000, 600, request);
  const uneven = times.slice(1).filter((time, n) => Math.abs(time - times[n] - 20) > 0.05);
  expect(times.length).toBeGreaterThan(298);
  expect(uneven.length / times.length).toBeLessThan(0.03);
});

test('work that never meets a wake buys no hold', async () => {
  const { os, clock, run } = workingProgram({ wakeFor: (time) => Math.ceil(time / 0.5) * 0.5 });
  new FrameLimiter({ fps: 97, clock }).start(() => os.deliver(os.time, () => os.work(3)));
  await run(2000);
  expect((await run(3000)).holdsMs).toEqual([]);
});

test('one stray handler keeps the watch on for only a few frames', async () => {
  const { os, run, loop } = workingProgram();
  loop({ fps: 1000 / 4 });
  await run(1000);
  const watched = vi.spyOn(os, 'afterBatch');
  os.deliver(os.time + 3, () => os.work(2));
  await run(1000);
  expect(watched.mock.calls.length).toSatisfy((calls) => calls > 0 && calls < 12);
});

test('passes that only run over a wake do not keep the watch on', async () => {
  const { os, clock, run } = workingProgram();
  // Once the margin is learned, each frame ends just before the next wake, and the pass that
  // follows takes 0.1 ms.
  new FrameLimiter({ fps: 1000, clock }).start(({ deadline }) => {
    if (deadline < 400) return;
    os.work(Math.max(0, deadline + 0.93 - os.time));
    os.deliver(os.time, () => os.work(0.1));
  });
  os.deliver(398.5, () => os.work(2));
  await run(2000);
  const watched = vi.spyOn(os, 'afterBatch');
  await run(500);
  expect(watched).not.toHaveBeenCalled();
});

test.each([
  ['up to the deadline', {}, {}, (ms) => ms < 0.1],
  [
    'up to the hold, in a host with no call after a batch',
    { seesBatches: false },
    {},
    (ms) => ms > 0.4,
  ],
  ['up to a fixed spin', {}, { spinMs: 2 }, (ms) => Math.abs(ms - 2) < 1e-6],
])('beside other work, a job may use the time %s', async (_name, script, options, isRight) => {
  const { clock, run, loop } = workingProgram(script);
  const limiter = loop({ fps: 50, ...options });
  await run(3005, 600, 0.5);
  const nextDeadline = limiter.history().at(-1).deadline + 20;
  expect(nextDeadline - timelineOf(clock).gaps.freeUntil()).toSatisfy(
    (ms) => ms > 0 && isRight(ms),
  );
});

test('a hold that the OS ends late is a late wake, and no work of the program', async () => {
  const { os, run, loop } = workingProgram();
  loop({ fps: 60 });
  await run(3000, 600, request);
  os.sleepUntil = (time) => {
    os.time = time + 5;
  };
  const { frames } = await run(200);
  expect(new Set(frames.slice(1).map(({ miss }) => miss))).toEqual(new Set(['wake']));
});

test.each(['skip', 'catch-up'])(
  'with sockets that are always readable, each pass has a frame: %s',
  async (whenLate) => {
    const { os, run, loop } = workingProgram();
    loop({ fps: 100, whenLate });
    let passes = 0;
    const batch = () => {
      passes += 1;
      os.work(23);
      os.deliver(os.time, batch);
    };
    os.deliver(0, batch);
    await run(100);
    passes = 0;
    expect((await run(2000)).frames).toHaveLength(passes);
  },
);

test('after a frame at the end of a batch, an idle program sets its timer once a frame', async () => {
  const { os, run, loop } = workingProgram();
  loop({ fps: 100 });
  for (const time of [8, 18, 28, 38]) os.deliver(time, () => os.work(3));
  const wakeAt = vi.spyOn(os, 'wakeAt');
  const { frames } = await run(1005);
  expect(wakeAt).toHaveBeenCalledTimes(frames.length);
});

describe('in any program', () => {
  const spell = fc.record({
    ms: fc.integer({ min: 100, max: 900 }),
    load: fc.constantFrom(0, 0.05, 0.3, 0.6, 0.85),
    handlerMs: fc.constantFrom(0.1, 0.4, 1, 3, 7, 30),
  });
  const programs = fc.record({
    seed: fc.integer({ min: 1, max: 1e6 }),
    seesBatches: fc.boolean(),
    spells: fc.array(spell, { minLength: 1, maxLength: 3 }),
    loops: fc.array(
      fc.record({
        fps: fc.constantFrom(20, 60, 144, 500),
        origin: fc.nat(50).map((n) => n / 7),
        spinMs: fc.constantFrom('auto', 'auto', 'auto', 0, 0.3),
      }),
      { minLength: 1, maxLength: 3 },
    ),
  });
  const play = (run, { ms, load, handlerMs }) => run(ms, (1000 * load) / handlerMs, handlerMs);

  test('no frame is early, no hold passes its limits, and none covers a deadline', async () => {
    let holds = 0;
    await fc.assert(
      fc.asyncProperty(programs, async ({ seed, seesBatches, spells, loops }) => {
        const { os, run, loop } = workingProgram({ seesBatches }, seed);
        for (const options of loops) loop(options, 0.05);
        const longestPeriodMs = Math.max(...loops.map(({ fps }) => 1000 / fps));
        let heldMs = 0;
        for (const spell of spells) {
          const { frames, holdsMs } = await play(run, spell);
          holds += holdsMs.length;
          heldMs += holdsMs.reduce((sum, ms) => sum + ms, 0);
          expect(frames.filter(({ latenessMs }) => latenessMs < 0)).toEqual([]);
          expect(Math.max(...holdsMs)).toBeLessThanOrEqual(Math.min(4, longestPeriodMs / 4));
          const covers = ({ deadline, time }) =>
            os.sleeps.some(({ until }) => until > deadline + 1e-9 && until <= time);
          expect(frames.filter(covers)).toEqual([]);
        }
        // What a thread has saved up lets a short run go a little over.
        expect(heldMs).toBeLessThanOrEqual(os.time / 4 + 12);
      }),
      { numRuns: 60 },
    );
    expect(holds).toBeGreaterThan(1000);
  });

  test('the hold recovers from any past', async () => {
    await fc.assert(
      fc.asyncProperty(programs, async ({ seed, seesBatches, spells }) => {
        const { run, loop } = workingProgram({ seesBatches }, seed);
        loop({ fps: 60 });
        for (const spell of spells) await play(run, spell);
        await run(2000, 300, 0.8);
        expect((await run(2000, 300, 0.8)).lateShare).toBeLessThan(0.06);
        await run(3000, 500, 0.1);
        await run(2000, 500, 0.1);
        expect(Math.max(...(await run(500, 500, 0.1)).holdsMs)).toBeLessThan(1);
        await run(5000);
        expect((await run(500)).holdsMs).toEqual([]);
      }),
      { numRuns: 15 },
    );
  });
});
