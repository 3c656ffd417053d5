import type { Summary } from './summary';

/** Totals since the last reset. */
export interface Counts {
  frames: number;
  skipped: number;
  /** Own work ran long; the thread was busy elsewhere; the OS woke it late. */
  misses: { overrun: number; blocked: number; wake: number };
}

/** Plain JSON. All but the counts cover the window. */
export interface Stats extends Counts {
  fps: number | null;
  /** 1000 / the p99 frame time. */
  low1Fps: number | null;
  /** 1000 / the p99.9 frame time. */
  lowPoint1Fps: number | null;
  /** The share of the window's time spent spinning. */
  spinShare: number | null;
  /** |frame time − period|. */
  jitterMs: Summary | null;
  latenessMs: Summary | null;
  frameTimeMs: Summary | null;
  /** How long the frames' own work took. Every `stats()` has it. */
  workMs?: Summary | null;
}
