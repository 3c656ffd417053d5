// After a sleep the caches are cold, and a frame costs about a microsecond for each function that it
// calls. These are counts and not times, so noise cannot move them.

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

  let native = 0;
  const { dlopen } = process;
  process.dlopen = (module, path) => {
    dlopen(module, path);
    for (const [name, value] of Object.entries(module.exports)) {
      if (typeof value !== 'function') continue;
      module.exports[name] = (...args) => (native++, value(...args));
    }
  };
  // The coverage of a script is exact only if the script is loaded afterwards.
  for (const path of Object.keys(require.cache)) delete require.cache[path];
  const { FrameLimiter, GameLoop, MediaClock, SyncedClock } = require('frame-pacer');

  const frames = [];
  return new Promise((resolve) => {
    let lastMissed = true;
    const onFrame = ({ miss }) => {
      const names = ask('Profiler.takePreciseCoverage')
        .result.filter(({ url }) => url.includes('/dist/'))
        .flatMap(({ functions }) => functions)
        .flatMap(({ functionName, ranges }) => Array(ranges[0].count).fill(functionName));
      if (!miss && !lastMissed) frames.push({ names, native });
      lastMissed = miss !== null;
      native = 0;
      if (frames.length < 21) return true;
      frames.sort((a, b) => a.names.length - b.names.length || a.native - b.native);
      // Policy is refreshed in one frame of every several, so the middle one is a plain frame.
      resolve(frames[10]);
      return false;
    };
    ${start}
  });`;

const limiter = (options) => `
  const limiter = new FrameLimiter({ fps: 50, ${options} });
  limiter.start((frame) => onFrame(frame) || limiter.stop() && 0);`;
const gameLoop = (options) => `
  const render = (_, frame) => onFrame(frame) || loop.stop() && 0;
  const loop = new GameLoop({ tickRate: 50, update() {}, render, ${options} }).start();`;
const BLOCKING = `
  const limiter = new FrameLimiter({ fps: 50 });
  while (onFrame(limiter.waitSync()));`;

// Other systems wake the loop through a thread, and that hop is two more calls.
const HOP = process.platform === 'linux' ? 0 : 2;

describe('a punctual frame stays within its budget of calls', () => {
  test.each([
    ['start()', limiter(''), 15 + HOP, {}],
    ['start(), woken through a thread', limiter(''), 17, { FRAME_PACER_WAKER: 'thread' }],
    ['start() with a fixed margin', limiter('spinMs: 0.3'), 18 + HOP, {}],
    ['waitSync()', BLOCKING, 15, {}],
    ['a GameLoop', gameLoop(''), 30, {}],
    ['a GameLoop with an origin', gameLoop('origin: 0'), 30 + HOP, {}],
    ['a limiter on a MediaClock', limiter('clock: new MediaClock()'), 30 + HOP, {}],
    ['a limiter on a SyncedClock', limiter('clock: new SyncedClock()'), 30 + HOP, {}],
  ])('%s', async (_, start, budget, env) => {
    const { names, native } = await evaluate(countCalls(start), {
      env: { FRAME_PACER_BACKEND: 'native', ...env },
    });
    expect(names).toContain('prepare');
    expect(names.length, names.join(', ')).toBeLessThanOrEqual(budget);
    expect(native).toBeGreaterThan(0);
    expect(native).toBeLessThanOrEqual(5);
  });
});
