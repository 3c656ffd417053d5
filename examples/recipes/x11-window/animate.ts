// Paces a Present window with a DisplayPacer.

import { type Clock, DisplayPacer, GameLoop } from 'frame-pacer';
import type { PresentWindow, Shown } from './window';

/** Xvfb needs a frame half a refresh before its vblank, so that is the time to pace to. */
const CUTOFF_MS = 1000 / 120;

/** Calls `scene` for each frame's work, until the loop that it returns is stopped. */
export function animate(window: PresentWindow, scene: () => void, clock: Clock) {
  // Xvfb's vblank is a timer, which a busy machine delays, so one late frame proves nothing.
  const display = new DisplayPacer({ refreshRate: 60, slowAfter: 3 });
  const readyTimes = new Map<number, number>();
  let last: Shown | undefined;
  let worldMs = 0;

  window.onShown = (shown) => {
    last = { ...shown, at: shown.at - CUTOFF_MS };
    const { id, at } = last;
    display.presented({ id, at, readyAt: readyTimes.get(id) ?? at });
    readyTimes.delete(id);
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
