// Measures how long a thread has been busy or idle. lib/wait uses that to tell why a frame was
// late: if the thread worked while the timer was set, the miss is `'blocked'`, and if it was idle,
// `'wake'`.

import { performance } from 'node:perf_hooks';
import { isMainThread } from 'node:worker_threads';
import { type Addon, loadAddon } from './addon';

/** Bun and Deno imitate Node's API, but not its event loop. */
export const runsOnLibuv = !process.versions.bun && !process.versions.deno;

/** On the first thread of any Electron process, Chromium does the waiting and libuv never idles. */
export const waitsInLibuv =
  runsOnLibuv && !(isMainThread && 'type' in process && process.versions.electron);

type CpuClocks = Pick<Addon, 'threadCpuMs' | 'processCpuMs'> & Partial<Addon>;

function cpuUsageMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/**
 * The fallback for when there is no addon. Node counts only the whole process's CPU time, and on
 * Windows only in steps of 15.625 ms.
 */
const NODE_CPU_CLOCKS: CpuClocks = { threadCpuMs: cpuUsageMs, processCpuMs: cpuUsageMs };

/** Chosen once, because readings from two sources cannot be compared. */
let cpuClocks: CpuClocks | undefined;

function openCpuClocks(): CpuClocks {
  try {
    return process.env.FRAME_PACER_BACKEND === 'js' ? NODE_CPU_CLOCKS : loadAddon().addon;
  } catch {
    // The choice of a back end reports why the addon does not load.
    return NODE_CPU_CLOCKS;
  }
}

/** The CPU time of all the process's threads. */
export function processCpuMs(): number {
  cpuClocks ??= openCpuClocks();
  return cpuClocks.processCpuMs();
}

function threadCpuMs(): number {
  cpuClocks ??= openCpuClocks();
  return cpuClocks.threadCpuMs();
}

/**
 * libuv counts no idle time for a wait that a signal ends, and V8's profiler sends one every
 * millisecond. Without this, a profiled thread seems always busy, and a late wake seems its fault.
 */
export function keepIdleTimeWhileProfiling(): void {
  cpuClocks ??= openCpuClocks();
  if (waitsInLibuv) cpuClocks.blockProfilerSignal?.();
}

/**
 * Makes a `Backend.idle`. Where libuv does not count idle time, all time that the thread did not
 * spend on the CPU counts as idle. That wrongly includes the time in a blocking call.
 */
export function idleCounter(now: () => number): { readonly idleTime: number } {
  if (waitsInLibuv) return performance.nodeTiming;
  return {
    get idleTime() {
      return now() - threadCpuMs();
    },
  };
}
