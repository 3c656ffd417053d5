// What must hold under every runner. Each runner's file hands these its own fakes.

const assert = require('node:assert/strict');
const { readFile } = require('node:fs/promises');
const { join } = require('node:path');

const DIST = join(__dirname, '../../../../dist');
const BACK_ENDS = {
  loop: { FRAME_PACER_BACKEND: 'native', FRAME_PACER_WAKER: 'auto' },
  thread: { FRAME_PACER_BACKEND: 'native', FRAME_PACER_WAKER: 'thread' },
  js: { FRAME_PACER_BACKEND: 'js' },
};

// Taken before any fake is installed.
const hrtime = process.hrtime.bigint;
const realSetTimeout = setTimeout;
const realMs = () => Number(hrtime()) / 1e6;

/** Waits in every way at once, and fails if any is early. One that hangs fails by the time limit. */
async function waitForReal({ FrameLimiter, now, sleep, sleepSync }) {
  const [began, beganByPacer] = [realMs(), now()];
  const took = (ms) => {
    assert(realMs() - began >= ms, `${ms} ms took ${realMs() - began}`);
    assert(now() - beganByPacer >= ms);
  };
  const [called, iterated] = [1, 2].map(() => new FrameLimiter({ periodMs: 3 }));
  const waits = [
    ...[0, 4, 4, 12].map((ms) => sleep(ms).then(() => took(ms))),
    new Promise((resolve) => called.start(async ({ count }) => count === 3 && resolve()))
      .then(() => called.stop())
      .then(() => took(9)),
    (async () => {
      for await (const { count } of iterated) if (count === 3) break;
      took(9);
    })(),
  ];
  const controller = new AbortController();
  const cancelled = sleep(1e6, { signal: controller.signal });
  await Promise.all(waits);
  controller.abort();
  await assert.rejects(cancelled, { name: 'AbortError' });
  const blockedAt = realMs();
  sleepSync(3);
  assert(realMs() - blockedAt >= 3);
}

function assertOnTimeline({ now }, source = performance) {
  const [before, time, after] = [source.now(), now(), source.now()];
  assert(time > before - 1 && time <= after + 0.001, `${time} is not in ${before} to ${after}`);
}

function realTimeScenarios({ install, remove, load }) {
  return {
    async 'fakes come before the import'() {
      install();
      const pacer = load();
      await waitForReal(pacer);
      remove();
      await waitForReal(pacer);
      assertOnTimeline(pacer, require('node:perf_hooks').performance);
    },

    async 'fakes come before the first use'() {
      const pacer = load();
      install();
      await waitForReal(pacer);
      remove();
      await waitForReal(pacer);
      assertOnTimeline(pacer);
    },

    async 'fakes come in mid-wait'() {
      const pacer = load();
      const waiting = waitForReal(pacer);
      install();
      await waiting;
      remove();
      await waitForReal(pacer);
      assertOnTimeline(pacer);
    },
  };
}

/** Counts the frames of a 60 fps limiter while `pass` lets a second go by. */
async function framesInASecond({ FrameLimiter }, clock, pass, work = () => {}) {
  let frames = 0;
  const limiter = new FrameLimiter({ fps: 60, clock }).start(async () => {
    await work();
    frames += 1;
  });
  await pass();
  await limiter.stop();
  return frames;
}

/** Each runs with fakes installed. */
const FAKE_TIME_SCENARIOS = {
  async 'a virtual clock runs'(pacer) {
    const clock = new pacer.VirtualClock();
    assert.equal(await framesInASecond(pacer, clock, () => clock.runFor(1000)), 60);
  },

  async 'a virtual clock settles frames that await a file and a real timer'(pacer) {
    const clock = new pacer.VirtualClock();
    const work = () => readFile(__filename).then(() => new Promise((end) => realSetTimeout(end)));
    const pass = () => clock.runFor(1000, { settle: true });
    assert.equal(await framesInASecond(pacer, clock, pass, work), 60);
  },

  async 'the fakes drive timerClock'(pacer, advance) {
    assert.equal(await framesInASecond(pacer, pacer.timerClock, () => advance(1000)), 60);
  },

  async 'the fakes drive code that names no clock, once timerClock is the default'(pacer, advance) {
    pacer.setDefaultClock(pacer.timerClock);
    const began = pacer.now();
    let slept = false;
    pacer.sleep(99.5).then(() => {
      slept = true;
    });
    await advance(99);
    assert.equal(slept, false);
    await advance(1);
    assert.deepEqual([slept, pacer.now() - began], [true, 100]);
    assert.equal(await framesInASecond(pacer, undefined, () => advance(1000)), 60);

    pacer.setDefaultClock(null);
    await waitForReal(pacer);
  },
};

/**
 * `runner` has `test`, `install`, `remove` and `advance` of the runner's own, and `forget`, after
 * which `require` loads the package afresh.
 */
module.exports = function defineScenarios(runner) {
  const { install, remove } = runner;
  const load = () => {
    runner.forget();
    return { ...require(DIST), ...require(join(DIST, 'testing')) };
  };
  const define = (name, env, scenario) =>
    runner.test(name, async () => {
      Object.assign(process.env, env);
      try {
        await scenario();
      } finally {
        remove();
      }
    });

  for (const [backEnd, env] of Object.entries(BACK_ENDS)) {
    for (const [name, scenario] of Object.entries(realTimeScenarios({ install, remove, load }))) {
      define(`time stays real on the ${backEnd} back end when ${name}`, env, scenario);
    }
  }
  for (const [name, scenario] of Object.entries(FAKE_TIME_SCENARIOS)) {
    define(`${name}, when fakes come before the import`, BACK_ENDS.loop, () => {
      install();
      return scenario(load(), runner.advance);
    });
    define(`${name}, when fakes come after the import`, BACK_ENDS.loop, () => {
      const pacer = load();
      install();
      return scenario(pacer, runner.advance);
    });
  }
};

module.exports.clearRequireCache = () => {
  for (const path of Object.keys(require.cache)) {
    if (path.startsWith(DIST)) delete require.cache[path];
  }
};
