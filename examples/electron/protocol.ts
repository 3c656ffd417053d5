// What the processes say to each other.

import type { World } from './game';

export const TICK_RATE = 144;
export const BATTERY_FPS = 30;

export type Command =
  | { type: 'battery'; on: boolean }
  | { type: 'aim'; x: number }
  | { type: 'steer'; direction: number }
  | { type: 'serve' };

export interface Snapshot {
  type: 'snapshot';
  /** The instant that `world` shows, on the simulation's clock. */
  time: number;
  world: World;
  onBattery: boolean;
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
}
