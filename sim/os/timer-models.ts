// Other systems' timers, from published measurements or, where the name says so, estimates.

import type { Script } from './scripted-backend';

export type TimerModel = (random: () => number) => Script;

/** A sleep ends at the next point of a grid, plus 20 to 80 µs. */
const ticking =
  (tickMs: number, resolutionMs: number): TimerModel =>
  (random) => {
    const phase = tickMs * random();
    return {
      resolutionMs,
      wakeFor: (time) =>
        phase + Math.ceil((time - phase) / tickMs) * tickMs + 0.02 + 0.06 * random(),
    };
  };

const late =
  (leastMs: number, mostMs: number): TimerModel =>
  (random) => ({ wakeFor: (time) => time + leastMs + (mostMs - leastMs) * random() });

export const TIMER_MODELS: Record<string, TimerModel> = {
  'Windows, high-resolution timer (estimate)': ticking(0.504, 1),
  'Windows, 1 ms tick': ticking(1, 1),
  'Windows, 15.625 ms tick': ticking(15.625, 15.625),
  'macOS (estimate)': late(0.035, 0.095),
  'macOS, coalesced': () => ({ wakeFor: (time, now) => time + Math.min(1, (time - now) / 10) }),
  'Linux desktop, deep idle (estimate)': late(0.05, 0.2),
  'Firefox, which drops fractions of a millisecond': (random) => ({
    resolutionMs: 0.1,
    wakeFor: (time, now) => now + Math.floor(time - now) + 0.01 + 0.04 * random(),
  }),
  'A 15.625 ms tick that claims 1 ms': ticking(15.625, 1),
  'A 1 ms tick that claims 15.625 ms': ticking(1, 15.625),
};
