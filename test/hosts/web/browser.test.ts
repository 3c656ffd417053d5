import { describe, expect, test } from 'vitest';
import { BROWSERS, sharedTab } from '../../support/browsers';
import { bundleText, serveForTest } from './project';

const LIBRARY = bundleText("import * as pacer from 'frame-pacer'; globalThis.pacer = pacer;");

/** What other browsers lack or coarsen. Each runs before the library loads. */
const NO_WAIT_ASYNC = 'delete Atomics.waitAsync;';
const NO_SHARED_MEMORY = 'delete globalThis.WebAssembly;';
const COARSE_CLOCK = `{
  const now = performance.now.bind(performance);
  performance.now = () => Math.floor(now());
}`;

/** Runs `program` in a browser, where `pacer` is the library, and resolves with its result. */
async function run(context, program, where = {}) {
  const { browser = 'Chromium', thread = 'page', isolated = false, prelude = '' } = where;
  const call = `(async () => (${program})())()`;
  const { origin } = await serveForTest({
    'index.html': '<script src="library.js"></script>',
    'library.js': prelude + LIBRARY,
    'worker.js': `importScripts('library.js'); ${call}.then(postMessage, reportError);`,
  });
  const page = await sharedTab(context, browser);
  await page.goto(`${origin}${isolated ? '/isolated' : ''}/index.html`);
  if (thread === 'page') return page.evaluate(call);
  return page.evaluate(
    () =>
      new Promise((resolve, reject) => {
        const worker = new Worker('worker.js');
        worker.onmessage = ({ data }) => resolve(data);
        worker.onerror = ({ message }) => reject(new Error(message));
      }),
  );
}

/** Two loops and a cancelled sleep share the thread. */
async function shareThread() {
  let early = 0;
  let driftMs = 0;
  const loop = async (fps) => {
    let first = null;
    for await (const { count, deadline, slot } of new pacer.FrameLimiter({ fps })) {
      if (performance.now() < deadline) early += 1;
      first ??= { deadline, slot };
      const offMs = deadline - first.deadline - ((slot - first.slot) * 1000) / fps;
      driftMs = Math.max(driftMs, Math.abs(offMs));
      if (count === fps / 4) break;
    }
  };
  const month = pacer.sleep(30 * 86_400_000, { signal: AbortSignal.timeout(50) });
  const [aborted] = await Promise.all([month.catch(({ name }) => name), loop(144), loop(60)]);
  return { early, drifted: driftMs > 1e-6, aborted, ...pacer.backendInfo() };
}

test.for([
  ['a page', {}, 'Atomics.waitAsync', 'none'],
  ['an isolated page', { isolated: true }, 'Atomics.waitAsync', 'none'],
  ['a worker', { thread: 'worker' }, 'Atomics.waitAsync', 'Atomics.wait'],
  ['a page with a 1 ms clock', { prelude: COARSE_CLOCK }, 'Atomics.waitAsync', 'none'],
  [
    'a page with that and no waitAsync',
    { prelude: COARSE_CLOCK + NO_WAIT_ASYNC },
    'setTimeout',
    'none',
  ],
  [
    'a worker with no shared memory',
    { thread: 'worker', prelude: NO_SHARED_MEMORY },
    'setTimeout',
    'none',
  ],
])(
  'in %s, frames are never early and keep their grid',
  async ([, where, waker, timer], context) => {
    expect(await run(context, shareThread, where)).toMatchObject({
      early: 0,
      drifted: false,
      aborted: 'AbortError',
      backend: 'web',
      waker,
      timer,
    });
  },
);

test.for([
  ['page', 'none'],
  ['worker', 'Atomics.wait'],
])(
  'in a %s of Firefox, frames are never early and keep their grid',
  async ([thread, timer], context) => {
    const result = await run(context, shareThread, { browser: 'Firefox', thread, isolated: true });
    expect(result).toMatchObject({ early: 0, drifted: false, aborted: 'AbortError', timer });
  },
);

test.for(BROWSERS)('in %s, a frame sets only a few timers', async (browser, context) => {
  const prelude = `
    globalThis.timers = 0;
    for (const [owner, name] of [[Atomics, 'waitAsync'], [globalThis, 'setTimeout']]) {
      const set = owner[name]?.bind(owner);
      if (set) owner[name] = (...args) => (timers++, set(...args));
    }`;
  const timersPerFrame = async () => {
    for await (const { count } of new pacer.FrameLimiter({ fps: 60 })) {
      if (count === 20) return timers / count;
    }
  };
  const timers = await run(context, timersPerFrame, { browser, prelude, isolated: true });
  expect(timers).toBeGreaterThan(0);
  expect(timers).toBeLessThan(4);
});

test('under the name of Cloudflare Workers, each wait is refused, and the time can be read', async (context) => {
  const prelude = "Object.defineProperty(navigator, 'userAgent', { value: 'Cloudflare-Workers' });";
  const tryWaits = async () => {
    const limiter = new pacer.FrameLimiter({ fps: 60 });
    const attempts = [
      () => pacer.sleep(5),
      () => pacer.sleepSync(5),
      () => limiter.wait(),
      () => limiter.start(() => {}),
      () => new pacer.GameLoop({ tickRate: 60, update() {} }).start(),
    ];
    const errors = [];
    for (const attempt of attempts) {
      await (async () => attempt())().catch(({ code, message }) =>
        errors.push(`${code}: ${message}`),
      );
    }
    return { errors, hasTime: pacer.now() > 0 };
  };
  expect(await run(context, tryWaits, { prelude })).toEqual({
    errors: Array(5).fill(expect.stringMatching(/^ERR_UNSUPPORTED: .*Cloudflare Workers/)),
    hasTime: true,
  });
});

// The manual names this as the reason why a page's own timers make frames late.
test('Chromium holds back a wake for a timer that is due within 8 ms after it', async (context) => {
  const leastDelays = async () => {
    const cell = new Int32Array(new SharedArrayBuffer(4));
    const leastDelay = async (gapMs) => {
      let leastMs = Infinity;
      for (let tries = 0; tries < 30; tries++) {
        const due = performance.now() + 2;
        const timer = setTimeout(() => {}, 2 + gapMs);
        await Atomics.waitAsync(cell, 0, 0, 2).value;
        leastMs = Math.min(leastMs, performance.now() - due);
        clearTimeout(timer);
      }
      return leastMs;
    };
    return { near: await leastDelay(5), far: await leastDelay(20) };
  };
  // A thread that loses its core between the two calls moves one of the deadlines.
  const measure = () => run(context, leastDelays, { isolated: true });
  const isHeldBack = ({ near, far }) => near > 4 && far < 4;
  await expect.poll(measure, { timeout: 20_000 }).toSatisfy(isHeldBack);
});

test('a chain of setTimeout wakes escapes the 4 ms clamp', async (context) => {
  const shortestSleep = async () => {
    const lengths = [];
    while (lengths.length < 100) {
      const began = performance.now();
      await pacer.sleep(1, { spinMs: 0 });
      lengths.push(performance.now() - began);
    }
    return Math.min(...lengths.slice(20));
  };
  expect(await run(context, shortestSleep, { prelude: NO_WAIT_ASYNC })).toBeLessThan(3.5);
});

test("an uncapped loop leaves room for the page's own timers", async (context) => {
  const stopFromTimer = async () => {
    const limiter = new pacer.FrameLimiter({ fps: Infinity }).start(() => {});
    while (limiter.stats().frames < 100) await new Promise((resolve) => setTimeout(resolve, 5));
    await limiter.stop();
    return limiter.state;
  };
  expect(await run(context, stopFromTimer)).toBe('stopped');
});

test("a page's long tasks are not outspun", async (context) => {
  const besideWork = async () => {
    const limiter = new pacer.FrameLimiter({ fps: 50 });
    // Work that covers each deadline in the first second makes every wake late.
    for await (const { count, deadline } of limiter) {
      if (count === 50) limiter.resetStats();
      if (count === 70) return limiter.stats().spinShare;
      if (count >= 50) continue;
      setTimeout(() => {
        while (performance.now() < deadline + 28);
      }, 1);
    }
  };
  expect(await run(context, besideWork)).toBeLessThan(0.2);
});

describe('blocking', () => {
  const tryBlocking = () => {
    const limiter = new pacer.FrameLimiter({ fps: 100 });
    const attempts = [
      () => [performance.now() + 5, pacer.sleepSync(5)][0],
      () => [0, pacer.sleepUntilSync(0)][0],
      () => limiter.waitSync().deadline,
    ];
    const results = attempts.map((attempt) => {
      try {
        return attempt() <= performance.now() ? 'waited' : 'early';
      } catch ({ code, message }) {
        return `${code}: ${message}`;
      }
    });
    return { results: [...new Set(results)], state: limiter.state };
  };

  test('works in a worker', async (context) => {
    const { results } = await run(context, tryBlocking, { thread: 'worker' });
    expect(results).toEqual(['waited']);
  });

  test.for([
    ['in a page', { isolated: true }, /^ERR_UNSUPPORTED: .*page's main thread.*Await wait\(\)/],
    [
      'without shared memory',
      { thread: 'worker', prelude: NO_SHARED_MEMORY },
      /^ERR_UNSUPPORTED: .*isolated/,
    ],
  ])('is refused %s, and starts nothing', async ([, where, error], context) => {
    expect(await run(context, tryBlocking, where)).toEqual({
      results: [expect.stringMatching(error)],
      state: 'idle',
    });
  });
});

test('priority and the addon say that they are not for browsers', async (context) => {
  const tryNative = () => {
    try {
      pacer.setAddonPath('native');
    } catch ({ code, message }) {
      return { code, message, priority: pacer.setThreadPriority('realtime') };
    }
  };
  expect(await run(context, tryNative)).toEqual({
    code: 'ERR_UNSUPPORTED',
    message: expect.stringContaining('browser build'),
    priority: {
      requested: 'realtime',
      granted: 'normal',
      reason: expect.stringContaining('browser'),
    },
  });
});

test('an async frame can await its own stop(), before or after another await', async (context) => {
  const stopInside = () =>
    Promise.all(
      [false, true].map(
        (later) =>
          new Promise((resolve) => {
            const limiter = new pacer.FrameLimiter({ fps: 100 }).start(async () => {
              if (later) await pacer.sleep(1);
              await limiter.stop();
              resolve(limiter.state);
            });
          }),
      ),
    );
  expect(await run(context, stopInside)).toEqual(['stopped', 'stopped']);
});

test("a callback's error reaches the page's error event, and other waits go on", async (context) => {
  const throwTwice = async () => {
    const errors = [];
    addEventListener('error', ({ message }) => errors.push(message));
    const fail = () => {
      throw new Error('broken');
    };
    pacer.systemClock.schedule(pacer.now() + 20, fail);
    new pacer.FrameLimiter({ fps: 100 }).start(fail);
    await pacer.sleep(40);
    await pacer.sleep(1);
    return errors.length;
  };
  expect(await run(context, throwTwice)).toBe(2);
});
