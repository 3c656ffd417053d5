// What the processes say to each other.

import type { World } from './game';

/** Assumed until the page has measured its display. */
export const USUAL_REFRESH_HZ = 60;

export type Input =
  | { type: 'aim'; x: number }
  | { type: 'steer'; direction: number }
  | { type: 'serve' }
  | { type: 'idle' };

export type Command =
  /** `at` is when it happened, on the page's clock. */
  | (Input & { at: number })
  | { type: 'battery'; on: boolean }
  /** A reading of the display's own time, on which refresh n comes at n / `hz` seconds. */
  | { type: 'display'; hz: number; time: number };

export interface Snapshot {
  type: 'snapshot';
  /** The number of the refresh that it was made for. */
  refresh: number;
  world: World;
  /** Where the ball has just been, newest first. */
  trail: World['ball'][];
  /** The `at` of each input that has come since the snapshot before. */
  inputsAt: number[];
}

export interface LoopReading {
  periodMs: number;
  /** The latest frame times, oldest first. */
  recentMs: number[];
  fps: number | null;
  p99Ms: number | undefined;
  medianJitterMs: number | undefined;
}

export interface Readings {
  type: 'readings';
  pacer: LoopReading;
  interval: LoopReading;
  locked: boolean;
  onBattery: boolean;
}
