import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { root } from '../../support/run-node';
import { scratchFolder } from '../../support/scratch';
import { runJest } from './run-jest';

// All is kept, as a module's variable would keep it, so the garbage collector can hide nothing.
const TEST_FILE = `
  const { FrameLimiter, GameLoop, sleep } = require(${JSON.stringify(root)});
  const timers = require(${JSON.stringify(join(root, 'dist/loops/timers'))});
  const kept = (process.stdout.kept = []);
  const keep = (thing) => (kept.push(thing), thing);
  const idle = () => {};

  test('timers', async () => {
    timers.clearInterval(keep(timers.setInterval(idle, 1)));
    const fired = keep(timers.setTimeout(idle, 1));
    await sleep(3);
    fired.refresh();
    await sleep(3);
    keep(timers.setInterval(idle, 1e6)).unref();
  });

  test('loops', async () => {
    const loops = [
      new FrameLimiter({ fps: 500 }).start(idle),
      new FrameLimiter({ fps: 500 }).start(() => sleep(3)),
      new GameLoop({ tickRate: 500, update: idle }).start(),
      new GameLoop({ tickRate: 500, update: async () => {} }).start(),
    ].map(keep);
    await sleep(10);
    for (const loop of loops) await loop.stop();
    keep(new FrameLimiter({ periodMs: 1e6 })).start(idle).unref();
  });

  test('what is really left running', () => {
    keep(timers.setInterval(idle, 1e6));
    keep(new FrameLimiter({ periodMs: 1e6 })).start(idle);
  });`;

test.concurrent.each([
  ['the loop’s waker', { FRAME_PACER_BACKEND: 'native', FRAME_PACER_WAKER: 'auto' }],
  ['a waker thread', { FRAME_PACER_BACKEND: 'native', FRAME_PACER_WAKER: 'thread' }],
])('Jest reports as open only what was left running, with %s', async (_, env) => {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'handles.test.js'), TEST_FILE);
  const flags = ['--detectOpenHandles', '--forceExit', '--no-color'];
  const { code, stderr } = await runJest(folder, 'test.js', { env, flags });
  expect(code, stderr).toBe(0);
  const open = [...stderr.matchAll(/● +(\S+)/g)].map(([, name]) => name);
  expect(open, stderr).toEqual(['Timeout', 'FrameLimiter']);
});
