// Finds a container's CPU quota, in Linux's cgroup v1 or v2 files. The quota is read once, when a
// thread first uses the clock.

import { posix } from 'node:path';
import type { CpuQuota } from '../backend-types';
import { processCpuMs } from './busy-time';
import { readText } from './read-text';

/** The folder of this process's CPU cgroup, then each one above it that is visible. */
function* cgroupFolders(read: typeof readText): Generator<string> {
  const memberships = read('/proc/self/cgroup');
  const v1 = /^\d+:(?:[^:]*,)?cpu(?:,[^:]*)?:(.*)$/m.exec(memberships);
  const path = (v1 ?? /^0::(.*)$/m.exec(memberships))?.[1];
  if (!path) return;
  const wanted = v1 ? / - cgroup \S+ (\S*,)?cpu(,|$)/ : / - cgroup2 /;
  const mount = read('/proc/self/mountinfo')
    .split('\n')
    .findLast((line) => wanted.test(line));
  const [, , , mountRoot, mountPoint] = mount?.split(' ') ?? [];
  if (!mountRoot || !mountPoint) return;
  // A container often sees only its own branch of the tree, mounted as the top.
  const below = posix.relative(mountRoot, path);
  const names = below.startsWith('..') ? [] : below.split('/').filter(Boolean);
  for (let depth = names.length; depth >= 0; depth--) {
    yield posix.join(mountPoint, ...names.slice(0, depth));
  }
}

/** A folder's quota, in cores. It is NaN or negative if the folder sets none. */
function coresIn(folder: string, read: typeof readText): number {
  const v2 = read(`${folder}/cpu.max`);
  const [quota, period] = v2
    ? v2.split(' ')
    : [read(`${folder}/cpu.cfs_quota_us`), read(`${folder}/cpu.cfs_period_us`)];
  return Number(quota) / Number(period);
}

/** The tightest quota over this process, if it has one. */
export function findCpuQuota(read = readText): CpuQuota | undefined {
  const [tightest] = [...cgroupFolders(read)]
    .map((folder) => ({ folder, cores: coresIn(folder, read) }))
    .filter(({ cores }) => cores > 0 && cores < Infinity)
    .sort((a, b) => a.cores - b.cores);
  if (!tightest) return undefined;
  return {
    cores: tightest.cores,
    usedMs: processCpuMs,
    throttles: () =>
      Number(/^nr_throttled (\d+)/m.exec(read(`${tightest.folder}/cpu.stat`))?.[1] ?? 0),
  };
}
