import { performance } from 'node:perf_hooks';
import { isMainThread } from 'node:worker_threads';

/** Bun and Deno imitate Node's API, but not its event loop. */
export const runsOnLibuv = !process.versions.bun && !process.versions.deno;

/** On the first thread of any Electron process, Chromium does the waiting and libuv never idles. */
export const waitsInLibuv =
  runsOnLibuv && !(isMainThread && 'type' in process && process.versions.electron);

/** The CPU time of all the process's threads. */
export function processCpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

const { nodeTiming } = performance;

/** See Backend.busyMs. CPU time stands in where it must, though it misses a blocking call. */
export function busyMs(now: number): number {
  return waitsInLibuv ? now - nodeTiming.idleTime : processCpuMs();
}
