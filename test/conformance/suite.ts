// What must hold on every OS and runtime, on the real clock. It needs no test framework, and
// asserts nothing that a slow or busy machine could break. scripts/support/conformance.ts runs it.
//
// The argument says how the process ends once the checks are done: "drain" or "exit".

import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { setTimeout as delay } from 'node:timers/promises';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import {
  backendInfo,
  FrameLimiter,
  now,
  setThreadPriority,
  sleep,
  sleepSync,
  sleepUntil,
  sleepUntilSync,
} from 'frame-pacer';
import { VirtualClock } from 'frame-pacer/testing';
import * as timers from 'frame-pacer/timers';

const WAITS = { blocking: sleepUntilSync, async: sleepUntil };

/** What a worker can be doing when it is ended. None of them ever ends by itself. */
const ENDLESS = {
  loop: () => new FrameLimiter({ fps: 500 }).start(() => {}),
  sleep: () => sleep(1e9),
  block: () => sleepSync(1e9),
  spin: () => sleepSync(1e9, { spinMs: Infinity }),
};

const checks = {
  'uses the native back end'() {
    const info = backendInfo();
    assert.equal(info.backend, 'native', info.fallbackReason);
    assert.ok(info.resolutionMs > 0 && info.resolutionMs < 16, `tick of ${info.resolutionMs} ms`);
  },

  "keeps to performance.now()'s timeline": checkTimeline,

  async 'is never early'() {
    for (const [kind, wait] of Object.entries(WAITS)) {
      for (const spinMs of [0, 'auto', Infinity]) {
        for (const ms of [0, 0.001, 0.05, 0.3, 0.999, 1.001, 2.5, 7, 21]) {
          const deadline = now() + ms;
          await wait(deadline, { spinMs });
          assert.ok(now() >= deadline, `a ${kind} wait of ${ms} ms, with spinMs ${spinMs}`);
        }
      }
    }
  },

  async 'holds its rate'() {
    for (const method of ['wait', 'waitSync']) {
      const limiter = new FrameLimiter({ fps: 250, whenLate: 'catch-up', maxCatchUpMs: Infinity });
      const first = await limiter[method]();
      let leastLateMs = Infinity;
      // A loop that is too slow falls ever further behind. A sound one catches up after any stall.
      for (let frames = 1; frames < 75 || leastLateMs > 4; frames++) {
        const frame = await limiter[method]();
        const lateMs = now() - (first.deadline + frames * 4);
        assert.equal(frame.slot, first.slot + frames);
        assert.ok(lateMs > -1e-6, `${method}() ran ${-lateMs} ms ahead`);
        assert.ok(frames < 5000, `${method}() never caught up`);
        if (frames >= 60) leastLateMs = Math.min(leastLateMs, lateMs);
      }
      await limiter.stop();
    }
  },

  async 'sleeps rather than spins'() {
    for (const [kind, wait] of Object.entries(WAITS)) {
      let leastMs = Infinity;
      // The runtime's own threads can be busy compiling for a while.
      for (let tries = 0; tries < 20 && leastMs > 50; tries++) {
        const before = process.cpuUsage();
        await wait(now() + 200);
        const { user, system } = process.cpuUsage(before);
        leastMs = Math.min(leastMs, (user + system) / 1000);
      }
      assert.ok(leastMs <= 50, `a ${kind} wait of 200 ms took ${leastMs} ms of CPU`);
    }
  },

  async 'leaves the event loop free'() {
    for (const options of [
      { fps: 1 },
      { fps: 100_000 },
      { fps: Infinity },
      { fps: 60, spinMs: Infinity },
    ]) {
      const limiter = new FrameLimiter(options);
      let frames = 0;
      let turned = true;
      let framesWithNoTurn = 0;
      limiter.start(() => {
        frames += 1;
        if (!turned) framesWithNoTurn += 1;
        turned = false;
        setImmediate(() => {
          turned = true;
        });
      });
      do await Promise.all([delay(20), readFile(__filename)]);
      while (options.fps > 1 && frames < 3);
      await limiter.stop();
      assert.equal(framesWithNoTurn, 0, `at ${options.fps} fps`);
    }
  },

  async 'lets an occasional async frame await its own stop()'() {
    await new Promise((resolve) => {
      const finish = async () => {
        await delay(1);
        await limiter.stop();
        resolve(undefined);
      };
      const limiter = new FrameLimiter({ fps: 500 }).start(({ count }) => count === 3 && finish());
    });
  },

  async 'wakes for an earlier wait, and forgets a cancelled one'() {
    const controller = new AbortController();
    const distant = sleep(1e9, { signal: controller.signal });
    await delay(10);
    await sleep(5);
    controller.abort();
    await assert.rejects(distant, { name: 'AbortError' });
  },

  async 'clears timers as the manual says'() {
    const stops = async (set, clear) => {
      let calls = 0;
      const timer = set(() => calls++, 1);
      clear(timer);
      await Promise.all([delay(20), sleep(20)]);
      timer.close();
      return calls === 0;
    };
    assert.ok(await stops(timers.setInterval, timers.clearInterval));
    assert.ok(await stops(setInterval, timers.clearInterval));
    // Bun and Deno look a timer up among their own, and tell no other that it was cleared.
    const isNode = !('Bun' in globalThis || 'Deno' in globalThis);
    assert.equal(await stops(timers.setInterval, clearInterval), isNode);
  },

  async 'runs on virtual time'() {
    const clock = new VirtualClock();
    let frames = 0;
    new FrameLimiter({ fps: 50, clock }).start(async () => frames++);
    await clock.runFor(1000);
    assert.equal(frames, 50);
  },

  async 'raises and restores priority'() {
    const levels = ['normal', 'high', 'realtime'];
    for (const level of ['high', 'realtime', 'high', 'normal']) {
      const { granted, reason } = setThreadPriority(level);
      assert.ok(levels.indexOf(granted) <= levels.indexOf(level), `${granted} for ${level}`);
      assert.ok(granted === level || reason, `${level} was refused with no reason`);
      // These two systems ask for no privilege, though macOS holds a background job down.
      const free = ['win32', 'darwin'].includes(process.platform) && !/App Nap/.test(reason);
      if (free) assert.equal(granted, level, reason);
      await sleep(2);
    }
  },

  async 'lets workers be terminated in mid-wait'() {
    for (const job of Object.keys(ENDLESS)) await (await startWorker(job)).terminate();
    await sleep(1);
  },
};

function checkTimeline() {
  let leastLagMs = Infinity;
  for (let sample = 0; sample < 1000; sample++) {
    const ours = now();
    leastLagMs = Math.min(leastLagMs, performance.now() - ours);
  }
  assert.ok(leastLagMs > -0.01 && leastLagMs < 1, `now() lags by ${leastLagMs} ms`);
}

/** Resolves once the worker is in its wait. */
async function startWorker(job) {
  const worker = new Worker(__filename, { workerData: job });
  await new Promise((resolve, reject) => worker.once('message', resolve).once('error', reject));
  await delay(15);
  return worker;
}

async function runWorker() {
  checks['uses the native back end']();
  checkTimeline();
  await sleep(1);
  parentPort.postMessage('ready');
  ENDLESS[workerData]();
}

const endings = {
  async drain() {
    for (const [name, check] of Object.entries(checks)) {
      console.log(`checking that it ${name}`);
      await check();
    }
    const limiter = new FrameLimiter({ fps: 100 });
    limiter.start(() => {});
    limiter.unref();
    console.log(`passed ${JSON.stringify(backendInfo())}`);
  },

  async exit() {
    await Promise.all([startWorker('loop'), startWorker('block')]);
    new FrameLimiter({ fps: 100 }).start(() => {
      process.stdout.write(`passed ${JSON.stringify(backendInfo())}\n`, () => process.exit(0));
    });
  },
};

if (isMainThread) {
  endings[process.argv[2] ?? 'drain']().catch((error) => {
    console.error(error);
    process.exit(1);
  });
} else {
  runWorker();
}
