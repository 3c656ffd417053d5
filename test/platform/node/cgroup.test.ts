import { expect, test } from 'vitest';
import { findCpuQuota } from '../../../lib/platform/node/cgroup';

const quotaIn = (files) => findCpuQuota((path) => files[path] ?? '');
const v2 = { '/proc/self/mountinfo': '30 24 0:26 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n' };

test('cgroup v2: the tightest quota on the way up counts', () => {
  const quota = quotaIn({
    ...v2,
    '/proc/self/cgroup': '0::/pod/app\n',
    '/sys/fs/cgroup/pod/app/cpu.max': '200000 100000\n',
    '/sys/fs/cgroup/pod/cpu.max': '50000 100000\n',
    '/sys/fs/cgroup/pod/cpu.stat': 'nr_periods 90\nnr_throttled 7\n',
  });
  expect([quota.cores, quota.throttles()]).toEqual([0.5, 7]);
});

test('cgroup v1, in a container that sees only its own branch', () => {
  const quota = quotaIn({
    '/proc/self/cgroup': '5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n0::/\n',
    '/proc/self/mountinfo': [
      '31 24 0:27 /docker/abc /sys/fs/cgroup/cpu,cpuacct ro master:9 - cgroup cgroup rw,cpu,cpuacct',
      '32 24 0:28 /other /sys/fs/cgroup/cpuset ro - cgroup cgroup rw,cpuset',
    ].join('\n'),
    '/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us': '25000\n',
    '/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us': '100000\n',
  });
  expect(quota.cores).toBe(0.25);
});

test('no quota, and no cgroups at all', () => {
  const unlimited = { '/proc/self/cgroup': '0::/\n', '/sys/fs/cgroup/cpu.max': 'max 100000\n' };
  expect(quotaIn({ ...v2, ...unlimited })).toBeUndefined();
  expect(quotaIn({})).toBeUndefined();
});
