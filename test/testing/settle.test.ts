import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { setTimeout as realDelay } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { FrameLimiter, GameLoop, MediaClock, pace, sleep } from '../../lib';
import * as timers from '../../lib/loops/timers';
import { setDefaultClock, VirtualClock } from '../../lib/testing';

const settle = true;

const REAL_WORK = {
  'a file': () => readFile(__filename),
  'a stream': () => createReadStream(__filename).toArray(),
  'a real timer': () => realDelay(1),
};

/** Each runs `frame` 60 times a second. */
const LOOPS = {
  'start()': (clock, frame) => new FrameLimiter({ fps: 60, clock }).start(frame),
  async 'for await'(clock, frame) {
    for await (const _ of new FrameLimiter({ fps: 60, clock })) await frame();
  },
  async 'a loop of sleeps'(clock, frame) {
    for (;;) await sleep(1000 / 60, { clock }).then(frame);
  },
};

describe.each(Object.keys(LOOPS))('%s', (loop) => {
  const cases = Object.keys(REAL_WORK).flatMap((work) => [
    [work, { settle }],
    ...(loop === 'start()' || work !== 'a real timer' ? [[work, {}]] : []),
  ]);
  test.each(cases)('finishes all 60 frames that await %s, given %o', async (work, options) => {
    const clock = new VirtualClock();
    const took = [];
    LOOPS[loop](clock, async () => {
      const began = clock.now();
      await REAL_WORK[work]();
      took.push(clock.now() - began);
    });
    await clock.runFor(1000, options);
    expect(took).toEqual(Array(60).fill(0));
  });
});

test.each(['a socket', 'a sleep on the real clock'])(
  'a callback is waited for while it awaits %s, before and after a virtual sleep',
  async (kind) => {
    const server = createServer((_request, response) => response.end()).listen(0, '127.0.0.1');
    onTestFinished(() => server.close().closeAllConnections());
    await once(server, 'listening');
    const request = () => fetch(`http://127.0.0.1:${server.address().port}`).then((r) => r.text());
    const work = kind === 'a socket' ? request : () => sleep(2);

    const clock = new VirtualClock();
    const ends = [];
    new FrameLimiter({ periodMs: 10, clock }).start(async () => {
      await work();
      await sleep(3, { clock });
      await work();
      ends.push(clock.now());
    });
    await clock.runFor(45, { settle });
    expect(ends).toEqual([13, 23, 33, 43]);
  },
);

test('a frame that fails, or that stops its limiter, lets the run go on', async () => {
  const clock = new VirtualClock();
  const errors = [];
  const limiter = new FrameLimiter({ fps: 100, clock, onError: (error) => errors.push(error) });
  limiter.start(async ({ count }) => {
    await sleep(1);
    if (count === 3) await limiter.stop();
    else throw count;
  });
  await clock.runFor(100, { settle });
  expect([errors.at(-1), limiter.state, clock.now()]).toEqual([2, 'stopped', 100]);
});

test('with settle: false, virtual time runs on past a frame that awaits a real timer', async () => {
  const clock = new VirtualClock();
  let frames = 0;
  LOOPS['start()'](clock, () => realDelay(20, frames++));
  await clock.runFor(1000, { settle: false });
  expect([frames, clock.now()]).toEqual([1, 1000]);
});

describe('by default', () => {
  function closedGate() {
    const controller = new AbortController();
    return { gate: once(controller.signal, 'abort'), open: () => controller.abort() };
  }

  test.each(Object.keys(REAL_WORK))('all 20 ticks that await %s finish', async (work) => {
    const clock = new VirtualClock();
    let ticks = 0;
    const update = () => REAL_WORK[work]().then(() => ticks++);
    new GameLoop({ tickRate: 20, clock, update }).start();
    await clock.runFor(1000);
    expect(ticks).toBe(20);
  });

  test('a promise that the test resolves holds nothing, whatever runs beside it', async () => {
    let busy = true;
    onTestFinished(() => {
      busy = false;
    });
    for (const work of Object.values(REAL_WORK)) {
      (async () => {
        while (busy) await work();
      })();
    }
    await realDelay(1);
    const clock = new VirtualClock();
    const log = [];
    const { gate, open } = closedGate();
    const limiter = LOOPS['start()'](clock, () => gate.then(() => log.push(clock.now())));
    new FrameLimiter({ fps: 500, clock }).start(() => {});
    const run = clock.runFor(1000);
    const watchdog = setTimeout(() => log.push('too slow'), 3000);
    await run;
    clearTimeout(watchdog);
    open();
    await limiter.stop();
    expect(log).toEqual([1000]);
  });

  test('a frame that the test lets go on is waited for while it reads a file', async () => {
    const clock = new VirtualClock();
    const { gate, open } = closedGate();
    const ends = [];
    clock.schedule(5, async () => {
      await gate;
      await readFile(__filename);
      ends.push(clock.now());
    });
    await clock.runFor(10);
    open();
    await clock.runFor(10);
    expect(ends).toEqual([10]);
  });

  test('a timer that a frame sets and does not await holds nothing', async () => {
    const clock = new VirtualClock();
    const fired = [];
    const set = [];
    LOOPS['start()'](clock, () => void set.push(setTimeout(() => fired.push(1), 3000)));
    await clock.runFor(100);
    set.forEach(clearTimeout);
    expect([set.length, fired]).toEqual([6, []]);
  });
});

test('a file that was being read before the run is waited for', async () => {
  const clock = new VirtualClock();
  const ended = readFile(__filename).then(() => sleep(10, { clock }).then(() => clock.now()));
  await clock.runFor(50, { settle });
  expect(clock.pending).toBe(0);
  expect(await ended).toBe(10);
});

test('a file wins its race with a virtual time limit', async () => {
  const clock = new VirtualClock();
  const winners = [];
  LOOPS['start()'](clock, async () => {
    winners.push(
      await Promise.race([readFile(__filename).then(() => 'file'), sleep(1, { clock })]),
    );
  });
  await clock.runFor(50, { settle });
  expect(winners).toEqual(['file', 'file', 'file']);
});

test('loops that mix virtual sleeps with real work run as if the work took no time', async () => {
  const step = fc.oneof(
    fc.constantFrom('a file', 'a real timer'),
    fc.array(fc.nat(12), { minLength: 1, maxLength: 2 }),
  );
  const loops = fc.array(fc.array(step, { maxLength: 3 }), { minLength: 1, maxLength: 3 });
  const run = async (scripts, work, options) => {
    const clock = new VirtualClock();
    const log = [];
    for (const [id, steps] of scripts.entries()) {
      new FrameLimiter({ periodMs: 10 + id, clock }).start(async () => {
        for (const each of steps) {
          await (Array.isArray(each)
            ? Promise.all(each.map((ms) => sleep(ms, { clock })))
            : work(each));
          log.push([id, clock.now()]);
        }
      });
    }
    await clock.runFor(40, options);
    return log;
  };
  await fc.assert(
    fc.asyncProperty(loops, async (scripts) => {
      const expected = await run(scripts, () => {}, { settle: false });
      for (const options of [{ settle }, {}]) {
        expect(await run(scripts, (name) => REAL_WORK[name](), options)).toEqual(expected);
      }
    }),
    { numRuns: 20 },
  );
});

test('a game loop, paced items and an interval all settle on one derived clock', async () => {
  const base = new VirtualClock();
  const clock = new MediaClock({ clock: base, speed: 2 });
  const seen = { ticks: [], items: [], intervals: [] };
  const record = (list) => readFile(__filename).then(() => list.push(clock.now()));
  new GameLoop({ tickRate: 50, clock, update: () => record(seen.ticks) }).start();
  (async () => {
    for await (const _ of pace([1, 2, 3], { durationOf: () => 25, clock }))
      await record(seen.items);
  })();
  setDefaultClock(clock);
  timers.setInterval(record, 30, seen.intervals);
  setDefaultClock(null);
  await base.runFor(30, { settle });
  expect(seen).toEqual({ ticks: [20, 40, 60], items: [0, 25, 50], intervals: [30, 60] });
});

test('two clocks can settle at once', async () => {
  const runs = Object.values(REAL_WORK).map(async (work) => {
    const clock = new VirtualClock();
    let frames = 0;
    LOOPS['start()'](clock, () => work().then(() => frames++));
    await clock.runFor(100, { settle });
    return frames;
  });
  expect(await Promise.all(runs)).toEqual([6, 6, 6]);
});

test('timers that nobody would await do not hold it up', async () => {
  const clock = new VirtualClock();
  const idlers = [];
  let polling = true;
  onTestFinished(() => {
    polling = false;
    idlers.forEach(clearTimeout);
  });
  (async () => {
    while (polling) await realDelay(1);
  })();
  let frames = 0;
  LOOPS['for await'](clock, async () => {
    const idle = () => {};
    idlers.push(setInterval(idle, 500), setTimeout(idle, 60_000), setTimeout(idle, 3000).unref());
    await realDelay(3);
    frames += 1;
  });
  await clock.runFor(500, { settle });
  expect(frames).toBe(30);
});

test('a promise that never settles is an error, after which the clock still works', async () => {
  const clock = new VirtualClock();
  clock.schedule(5, () => new Promise(() => {}));
  await expect(clock.runFor(10, { settle, timeoutMs: 20 })).rejects.toMatchObject({
    code: 'ERR_INVALID_STATE',
    message: expect.stringMatching(/20 ms of real time for a callback's promise/),
  });
  await clock.runFor(10, { settle });
  expect(clock.now()).toBe(15);
});
