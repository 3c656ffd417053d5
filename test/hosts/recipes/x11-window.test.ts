import { now, systemClock } from 'frame-pacer';
import { expect, test, vi } from 'vitest';
import { animate } from '../../../examples/recipes/x11-window/animate';
import { openWindow } from '../../../examples/recipes/x11-window/window';
import { startXvfb } from '../../../scripts/support/xvfb';
import { findOnPath, need } from '../../support/tools';
import { runRecipe } from './run-recipe';

async function setUp(context) {
  need(context, findOnPath('Xvfb'), 'Xvfb (apt-get install xvfb)');
  const server = await startXvfb();
  context.onTestFinished(() => server[Symbol.dispose]());
  return server.display;
}

const until = (condition) => vi.waitUntil(condition, { timeout: 20_000 });

test('frames are shown no earlier than asked, and a heavy scene lowers the rate', async (context) => {
  const real = await openWindow(await setUp(context));
  const frames = new Map();
  const window = {
    present(id, worldMs, target) {
      frames.set(id, { worldMs, target, sentAt: now() });
      real.present(id, worldMs, target);
    },
    onShown(_shown) {},
  };
  real.onShown = (shown) => {
    Object.assign(frames.get(shown.id), shown, { heardAt: now() });
    window.onShown(shown);
  };
  let workMs = 0;
  const scene = () => systemClock.sleepUntilSync(now() + workMs);
  const { display, loop } = animate(window, scene, systemClock);
  await until(() => frames.size > 30);
  workMs = 40;
  await until(() => display.interval > 2);
  await loop.stop();
  await until(() => display.stats().frames === frames.size);
  real[Symbol.dispose]();

  expect([...frames.values()].at(-1).target).toBeGreaterThan(0);
  for (const { worldMs, target, sentAt, vblank, at, heardAt } of frames.values()) {
    expect(vblank).toBeGreaterThanOrEqual(target);
    // The server's time lies between our two only if it has been put on our timeline.
    expect(at).toBeGreaterThan(sentAt);
    expect(at).toBeLessThan(heardAt + 0.1);
    expect(worldMs * 0.06).toBeCloseTo(Math.round(worldMs * 0.06));
  }
});

test('the program runs on $DISPLAY, and ends by itself', async (context) => {
  vi.stubEnv('DISPLAY', await setUp(context));
  context.onTestFinished(() => void vi.unstubAllEnvs());
  const { frames } = JSON.parse(await runRecipe('x11-window/main.ts', '1'));
  expect(frames).toBeGreaterThan(0);
});
