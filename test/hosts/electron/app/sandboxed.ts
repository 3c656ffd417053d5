// The script of a sandboxed page. It is bundled with frame-pacer, as an app's would be.

import { backendInfo, GameLoop, sleepSync } from 'frame-pacer';
import { countUneven, startGame } from '../../web/programs/window-game';

function tryToBlock(): unknown {
  try {
    return sleepSync(1);
  } catch (error) {
    return (error as { code?: string }).code;
  }
}

async function runLoop(ticks: number) {
  const seen = { ticks: 0, early: 0 };
  await new Promise<void>((resolve) => {
    const loop = new GameLoop({
      tickRate: 144,
      update() {
        if (++seen.ticks === ticks) resolve(loop.stop());
      },
      render(_alpha, frame) {
        if (performance.now() < frame.deadline) seen.early += 1;
      },
    }).start();
  });
  const node = ['require', 'process'].map((name) => typeof Reflect.get(globalThis, name));
  return { node, backend: backendInfo().backend, ...seen, blocking: tryToBlock() };
}

Object.assign(globalThis, { runLoop, countUneven, startGame });
