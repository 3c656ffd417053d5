import { performance } from 'node:perf_hooks';

/** Bun and Deno imitate Node's API, but not its event loop. */
export const runsOnLibuv = !process.versions.bun && !process.versions.deno;

/** In Electron's main and renderer threads, Chromium does the waiting and libuv never idles. */
const loopCountsIdleTime =
  runsOnLibuv && !['browser', 'renderer'].includes((process as { type?: string }).type ?? '');

/** See Backend.busyMs. CPU time stands in where it must, though it misses a blocking call. */
export function busyMs(): number {
  if (loopCountsIdleTime) return performance.now() - performance.nodeTiming.idleTime;
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}
