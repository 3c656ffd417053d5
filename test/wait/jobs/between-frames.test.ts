import { AsyncLocalStorage } from 'node:async_hooks';
import { getEventListeners } from 'node:events';
import fc from 'fast-check';
import { afterEach, describe, expect, test } from 'vitest';
import { betweenFrames, FrameLimiter, MediaClock } from '../../../lib';
import { setDefaultClock, VirtualClock } from '../../../lib/testing';
import { evaluate } from '../../support/run-node';

afterEach(() => setDefaultClock(null));

function virtual() {
  const clock = new VirtualClock();
  setDefaultClock(clock);
  const controller = new AbortController();
  const frames = [];
  const loop = (options, workMs) =>
    new FrameLimiter(options).start((frame) => {
      frames.push(frame);
      clock.advance(workMs);
    });
  /** Starts a job that never ends, and returns the times at which its steps begin. */
  const job = (stepMs) => {
    const steps = [];
    function* endless() {
      for (;;) {
        steps.push(clock.now());
        yield clock.advance(typeof stepMs === 'function' ? stepMs(steps.length) : stepMs);
      }
    }
    betweenFrames(endless(), { signal: controller.signal }).catch(() => {});
    return steps;
  };
  const run = (ms) => clock.runFor(ms).finally(() => controller.abort());
  const late = () => frames.filter(({ latenessMs }) => latenessMs > 1e-6);
  return { clock, frames, loop, job, run, late };
}

function* count(steps, onStep = () => {}) {
  for (let step = 0; step < steps; step++) yield onStep(step);
  return steps;
}

describe('beside loops', () => {
  test.each([0.1, 1.6, 2.6])('steps of %d ms delay no frame, and get half the time', async (ms) => {
    const { frames, loop, job, run, late } = virtual();
    loop({ fps: 128 }, 2);
    const steps = job(ms);
    await run(1000);
    expect([frames.length, late()]).toEqual([128, []]);
    expect(steps.length * ms).toBeGreaterThan(500);
  });

  test('waits on a derived clock count', async () => {
    const { frames, loop, job, run, late } = virtual();
    loop({ fps: 50, clock: new MediaClock({ speed: 2 }) }, 1);
    const steps = job(2);
    await run(1000);
    expect([frames.length, late(), steps.length > 350]).toEqual([100, [], true]);
  });

  test.each([8, 30])('a step of %d ms fits no gap, and runs ten times a second', async (ms) => {
    const { frames, loop, job, run } = virtual();
    loop({ fps: 128 }, 2);
    const steps = job(ms);
    await run(2000);
    expect(steps.length).toBeGreaterThanOrEqual(20);
    expect(steps.length).toBeLessThan(30);
    const frameEnds = new Set(frames.map(({ time }) => time + 2));
    expect(steps.filter((time) => !frameEnds.has(time))).toEqual([]);
  });

  test('a job ends beside a loop that leaves no time at all', async () => {
    const { clock, loop } = virtual();
    loop({ fps: 100 }, 12);
    const done = betweenFrames(count(10, () => clock.advance(1)));
    await clock.runFor(1100);
    expect(await Promise.race([done, 'pending'])).toBe(10);
  });

  test('jobs share the gaps evenly, whatever their steps', async () => {
    const { loop, job, run, late } = virtual();
    loop({ fps: 60 }, 2);
    const usedMs = [0.05, 0.7, 3].map((ms) => [ms, job(ms)]);
    await run(2000);
    for (const [ms, steps] of usedMs) expect(Math.abs(ms * steps.length - 570)).toBeLessThan(60);
    expect(late()).toEqual([]);
  });

  test('after any past, a job fills the gaps again and delays no frame', async () => {
    const pasts = fc.array(fc.constantFrom(0, 0.01, 0.5, 3, 9, 40), { maxLength: 12 });
    await fc.assert(
      fc.asyncProperty(pasts, fc.constantFrom(0.2, 1, 2), async (past, ms) => {
        const { clock, frames, loop, job, run, late } = virtual();
        loop({ fps: 100 }, 2);
        const steps = job((step) => past[step - 1] ?? ms);
        await clock.runFor(1700);
        frames.length = 0;
        const before = steps.length;
        await run(300);
        expect(late()).toEqual([]);
        expect((steps.length - before) * ms).toBeGreaterThan(170);
      }),
      { numRuns: 25 },
    );
  });

  test('a job goes on when the loop that it waits for stops, and leaves nothing behind', async () => {
    const { clock, loop } = virtual();
    const limiter = loop({ fps: 100 }, 0);
    const done = betweenFrames(count(50, () => clock.advance(0.5)));
    await clock.runFor(9.9);
    await limiter.stop();
    expect([await done, clock.pending]).toEqual([50, 0]);
  });

  test('a job ends on a virtual clock that nobody runs', async () => {
    virtual().loop({ fps: 100 }, 0);
    expect(await betweenFrames(count(10_000))).toBe(10_000);
  });
});

describe('with no loop', () => {
  test('the event loop turns after each millisecond of steps', async () => {
    const { clock } = virtual();
    const turns = [];
    let turn = 0;
    const step = () => {
      if (!turns[turn]) setImmediate(() => turn++);
      turns[turn] = (turns[turn] ?? 0) + 1;
      clock.advance(0.25);
    };
    expect(await betweenFrames(count(40, step))).toBe(40);
    expect(turns).toEqual(Array(10).fill(4));
  });

  test("any iterator will do, and its steps keep the caller's async context", async () => {
    const storage = new AsyncLocalStorage();
    const seen = ['a', 'b'].map((name) =>
      storage.run(name, () =>
        betweenFrames({ next: () => ({ done: true, value: storage.getStore() }) }),
      ),
    );
    expect(await Promise.all(seen)).toEqual(['a', 'b']);
    expect(await betweenFrames([1, 2].values())).toBeUndefined();
  });

  test('an error rejects its job alone', async () => {
    const failing = betweenFrames(count(5, () => JSON.parse('{')));
    const other = betweenFrames(count(5));
    await expect(failing).rejects.toThrow(SyntaxError);
    expect(await other).toBe(5);
  });

  test.each(['before it', 'between steps', 'inside a step'])(
    'an abort %s closes it',
    async (when) => {
      const controller = new AbortController();
      const { signal } = controller;
      const job = count(Infinity, () => when === 'inside a step' && controller.abort('why'));
      if (when === 'before it') controller.abort('why');
      const done = betweenFrames(job, { signal });
      setTimeout(() => controller.abort('why'), 5);
      await expect(done).rejects.toMatchObject({ name: 'AbortError', cause: 'why' });
      expect([job.next().done, getEventListeners(signal, 'abort')]).toEqual([true, []]);
    },
  );

  test.each([
    ['nothing', undefined],
    ['a generator function', count],
    ['an array', [1]],
    ['an async generator', (async function* () {})()],
    ['an iterator of promises', { next: async () => ({ done: false }) }],
  ])('%s is refused', async (_, job) => {
    await expect(betweenFrames(job)).rejects.toMatchObject({ code: 'ERR_INVALID_ARG_TYPE' });
  });

  test('a bad option is refused before any step', async () => {
    const job = count(1);
    await expect(betweenFrames(job, { signal: 1 })).rejects.toThrow(/signal/);
    await expect(betweenFrames(job, { sigal: 1 })).rejects.toThrow(/sigal/);
    expect(job.next().done).toBe(false);
  });
});

test.each([{}, { FRAME_PACER_WAKER: 'thread' }, { FRAME_PACER_BACKEND: 'js' }])(
  'on real time with %o, a job keeps the process alive until it ends, and no frame is early',
  async (env) => {
    const program = `
      const { betweenFrames, FrameLimiter, now } = require('frame-pacer');
      let early = 0;
      new FrameLimiter({ fps: 200 }).unref().start(({ deadline }) => (early += now() < deadline));
      function* job() {
        for (const ms of [8, 8, ...Array(60).fill(1)]) {
          for (const until = now() + ms; now() < until; );
          yield;
        }
        return 'done';
      }
      return betweenFrames(job()).then((result) => [result, early]);`;
    expect(await evaluate(program, { env })).toEqual(['done', 0]);
  },
);
