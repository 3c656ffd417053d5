// Xvfb's Present extension on virtual time. Its vblanks are a timer, and it stamps a frame with the
// time at which that timer ran. Its count of vblanks is the time rounded, so a frame that arrives
// in the last half of a refresh is too late for the vblank that ends it.

import { R, seeded } from './support';

/**
 * The timer counts whole milliseconds, so it runs up to 1 ms early. `delayMs(vblank)` is how long
 * the server then waits for a core. The client paces to `cutoffMs` before each vblank.
 */
export function xvfbModel(clock, { seed = 1, cutoffMs = 0, delayMs = (_vblank) => 0 } = {}) {
  const random = seeded(seed);
  const stamps = new Map();
  return {
    /** Of two frames for one vblank, both are reported at it. */
    present({ id, presentAt }, onShown) {
      const readyAt = clock.now();
      const vblank = Math.max(Math.round((presentAt + cutoffMs) / R), Math.round(readyAt / R) + 1);
      if (!stamps.has(vblank)) stamps.set(vblank, vblank * R + 0.1 - random() + delayMs(vblank));
      const at = stamps.get(vblank);
      clock.schedule(at + 0.1, () => onShown({ id, at: at - cutoffMs, readyAt }));
    },
  };
}
