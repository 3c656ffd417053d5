// After a sleep the caches are cold, and a frame costs about a microsecond for each function that it
// calls. These are counts and not times, so noise cannot move them.
//
// This is the path of a punctual start() frame:
//
//   WakeTimer.onWake                    how late was the wake?
//   └ Dispatcher.serve                  take, hold, spin, fire
//     ├ WaitQueue.take
//     ├ FrameLoop.prepare → draft       make the frame, and then spin until its deadline
//     ├ FrameLoop.fire → release        stamp it; only a late frame meets its policy
//     │ └ run                           the user's callback
//     │   └ next                        log the frame, and queue the next wait
//     └ endTurn                         charge the spin to its budget, and set the timer
//
// Cold code is also uneven, so all that can be is done before the spin or after the callback. A
// feature that is not in use costs one test of a flag. The classes on this path use `private`,
// because V8's interpreter takes longer over `#` members.

import { describe, expect, test } from 'vitest';
import { evaluate } from '../support/run-node';

/** The calls between one callback and the next: ours by V8's precise coverage, and the addon's. */
const countCalls = (start) => `
  const session = new (require('node:inspector').Session)();
  session.connect();
  const ask = (method, params) => {
    let answer;
    session.post(method, params, (error, result) => { answer = result; });
    return answer;
  };
  ask('Profiler.enable');
  ask('Profiler.startPreciseCoverage', { callCount: true, detailed: false });

  // The addon's waker is the real one, but its time is scripted, so that every frame is punctual.
  let [native, time, wakeTime] = [0, 1000, 0];
  const { dlopen } = process;
  process.dlopen = (module, path) => {
    dlopen(module, path);
    const addon = { ...module.exports };
    const open = (name) => (listener) => addon[name](() => ((time = wakeTime), listener()));
    const scripted = {
      now: () => time,
      sleepUntil: (until) => void (time = until + 0.05),
      spinUntil: (until) => (time = until),
      wakeAt: (until) => ((wakeTime = until + 0.05), addon.wakeAt(-1)),
      openLoopWaker: open('openLoopWaker'),
      openThreadWaker: open('openThreadWaker'),
    };
    for (const [name, call] of Object.entries({ ...addon, ...scripted })) {
      if (typeof call === 'function') module.exports[name] = (...args) => (native++, call(...args));
    }
  };
  // The coverage of a script is exact only if the script is loaded afterwards.
  for (const path of Object.keys(require.cache)) delete require.cache[path];
  const { FrameLimiter, GameLoop, MediaClock, SyncedClock } = require('frame-pacer');

  const frames = [];
  return new Promise((resolve) => {
    const onFrame = ({ count }) => {
      const names = ask('Profiler.takePreciseCoverage')
        .result.filter(({ url }) => url.includes('/dist/'))
        .flatMap(({ functions }) => functions)
        .flatMap(({ functionName, ranges }) => Array(ranges[0].count).fill(functionName));
      if (count > 20) frames.push({ names, native });
      native = 0;
      if (frames.length === 60) resolve(frames);
      return frames.length < 60;
    };
    ${start}
  });`;

const limiter = (options) => `
  const limiter = new FrameLimiter({ fps: 144, ${options} });
  limiter.start((frame) => onFrame(frame) || limiter.stop() && 0);`;
const gameLoop = (options) => `
  const render = (_, frame) => onFrame(frame) || loop.stop() && 0;
  const loop = new GameLoop({ tickRate: 144, update() {}, render, ${options} }).start();`;
const BLOCKING = `
  const limiter = new FrameLimiter({ fps: 144 });
  while (onFrame(limiter.waitSync()));`;

// Other systems wake the loop through a thread, and that hop is two more calls.
const HOP = process.platform === 'linux' ? 0 : 2;

describe('a punctual frame stays within its budget of calls', () => {
  test.each([
    ['start()', limiter(''), 18 + HOP, {}],
    ['start(), woken through a thread', limiter(''), 20, { FRAME_PACER_WAKER: 'thread' }],
    ['start() with a fixed margin', limiter('spinMs: 0.3'), 21 + HOP, {}],
    ['waitSync()', BLOCKING, 18, {}],
    ['a GameLoop', gameLoop(''), 33, {}],
    ['a GameLoop with an origin', gameLoop('origin: 0'), 33 + HOP, {}],
    ['a limiter on a MediaClock', limiter('clock: new MediaClock({ speed: 1.01 })'), 33 + HOP, {}],
    ['a limiter on a SyncedClock', limiter('clock: new SyncedClock()'), 33 + HOP, {}],
  ])('%s', async (_, start, budget, env) => {
    const frames = await evaluate(countCalls(start), {
      env: { FRAME_PACER_BACKEND: 'native', ...env },
    });
    // Policy is refreshed five times a second, which here is in one frame of 29 or 30.
    const plain = frames.filter(({ names }) => !names.includes('review'));
    expect(plain.length).toBeGreaterThanOrEqual(57);
    for (const { names, native } of plain) {
      expect(names).toContain('prepare');
      expect(names.length, names.join(', ')).toBeLessThanOrEqual(budget);
      expect(native).toBeGreaterThan(0);
      expect(native).toBeLessThanOrEqual(5);
    }
  });
});
