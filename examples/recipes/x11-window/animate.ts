// Paces a Present window with a DisplayPacer.

import { type Clock, DisplayPacer, GameLoop } from 'frame-pacer';
import type { PresentWindow, Shown } from './window';

/** Calls `scene` for each frame's work, until the loop that it returns is stopped. */
export function animate(window: PresentWindow, scene: () => void, clock: Clock) {
  // Xvfb takes no frame in the last half of a refresh, so that half is no time to spare.
  const display = new DisplayPacer({ refreshRate: 60, slowAfter: 3, marginMs: 10 });
  const readyTimes = new Map<number, number>();
  let last: Shown | undefined;
  let worldMs = 0;

  window.onShown = (shown) => {
    const { id, at } = shown;
    display.presented({ id, at, readyAt: readyTimes.get(id) ?? at });
    readyTimes.delete(id);
    last = shown;
  };
  const loop = new GameLoop({
    clock,
    display,
    update() {},
    render(_alpha, _frame, present) {
      if (!present) return;
      const { id, presentAt, stepMs } = present;
      worldMs += stepMs;
      scene();
      // The server wants the number of a vblank, which is counted on from the last one reported.
      const ahead = last ? Math.round(((presentAt - last.at) * display.refreshRate) / 1000) : 0;
      window.present(id, worldMs, (last?.vblank ?? 0) + ahead);
      readyTimes.set(id, clock.now());
    },
  });
  return { display, loop: loop.start() };
}
