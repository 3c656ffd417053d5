import { readFileSync } from 'node:fs';
import { resolve, toNamespacedPath } from 'node:path';
import { fileURLToPath } from 'node:url';
import { rangeError, stateError, typeError } from '../../base/errors';
import { findAddon } from './addon-path';
import { findElfFault } from './elf-header';

/** What native/addon.cc exports. Times are milliseconds on the addon's own clock. */
export interface Addon {
  readonly framePacerVersion: number;
  now(): number;
  /** Moves the origin of this environment's clock, so that it reads `ms` more. */
  shiftClock(ms: number): void;
  sleepUntil(time: number): void;
  /** Returns the reading of the clock that ended it. */
  spinUntil(time: number): number;
  /** Each returns false if that waker cannot be had. Only one waker can be open. */
  openLoopWaker(listener: () => void): boolean;
  openThreadWaker(listener: () => void): boolean;
  /** Returns false, and does nothing, if no waker is open. Only the loop's waker makes a decoy. */
  wakeAt(time: number, decoyTime?: number): boolean;
  /** Until the next `wakeAt`, another load of the addon on this thread may close the waker. */
  cancelWake(): void;
  keepAlive(on: boolean): void;
  /** Running totals of CPU time. */
  threadCpuMs(): number;
  processCpuMs(): number;
  /** From now on, SIGPROF waits while this thread's event loop is idle. Only for a real libuv. */
  blockProfilerSignal(): void;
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

/** `kVersion` in native/addon.cc. Both rise whenever a call of the addon changes. */
const ADDON_VERSION = 2;

let chosenPath: string | undefined;
let frozen = false;
let loaded: { addon: Addon; path: string } | undefined;

/**
 * Says where the addon is, for a program whose bundler has moved it. `path` names either a
 * frame_pacer.node or a copy of the package's prebuilds folder, as a path or a `file:` URL.
 * Call it on each thread before anything reads the clock. FRAME_PACER_ADDON overrides it.
 */
export function setAddonPath(path: string | { href: string }): void {
  const expected = 'a path or a file: URL';
  const text = typeof path === 'string' ? path : path?.href;
  if (typeof text !== 'string') throw typeError('path', expected, path);
  const isFileUrl = text.startsWith('file:');
  if (!isFileUrl && (text === '' || text !== path)) throw rangeError('path', expected, text);
  const resolved = isFileUrl ? fileURLToPath(text) : resolve(text);
  if (frozen && resolved !== chosenPath) {
    throw stateError("setAddonPath() must come before this thread's first use of the clock");
  }
  chosenPath = resolved;
}

export function loadAddon(): { addon: Addon; path: string } {
  if (loaded) return loaded;
  const path = findAddon(process.env.FRAME_PACER_ADDON || chosenPath);
  const fault = findElfFault(readFileSync(path));
  if (fault) throw new Error(`${path} ${fault}`);
  const module = { exports: {} as Addon };
  process.dlopen(module, toNamespacedPath(path));
  checkVersion(path, module.exports?.framePacerVersion);
  loaded = { addon: module.exports, path };
  freezeAddonPath();
  return loaded;
}

function checkVersion(path: string, version: unknown): void {
  if (version === ADDON_VERSION) return;
  throw new Error(
    typeof version === 'number'
      ? `${path} is from another version of frame-pacer (its interface is version ${version}, and this code needs ${ADDON_VERSION})`
      : `${path} is some other package's addon, or from an older frame-pacer`,
  );
}

/** Marks this thread's back end as chosen, after which a new path could have no effect. */
export function freezeAddonPath(): void {
  frozen = true;
}
