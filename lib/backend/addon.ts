import { existsSync } from 'node:fs';
import { join } from 'node:path';

/** What native/addon.cc exports. Times are milliseconds on the addon's own clock. */
export interface Addon {
  now(): number;
  /** Moves the origin of this environment's clock, so that it reads `ms` more. */
  shiftClock(ms: number): void;
  sleepUntil(time: number): void;
  spinUntil(time: number): void;
  /** Each returns false if that waker cannot be had. Only one waker can be open. */
  openLoopWaker(listener: () => void): boolean;
  openThreadWaker(listener: () => void): boolean;
  wakeAt(time: number): void;
  cancelWake(): void;
  keepAlive(on: boolean): void;
  /** `level` indexes PRIORITIES. */
  setPriority(level: number): { applied: boolean; reason: string };
  /** `loopWaker` is empty where the OS has none. */
  describe(): {
    clock: string;
    timer: string;
    loopWaker: string;
    spin: string;
    resolutionMs: number;
  };
}

export function loadAddon(): { addon: Addon; path: string } {
  const target = `${process.platform}-${process.arch}`;
  const path =
    process.env.FRAME_PACER_ADDON ||
    join(__dirname, '..', '..', 'prebuilds', target, 'frame_pacer.node');
  if (!existsSync(path)) throw new Error(`there is no addon for ${target} at ${path}`);
  const module = { exports: {} };
  process.dlopen(module, path);
  return { addon: module.exports as Addon, path };
}
