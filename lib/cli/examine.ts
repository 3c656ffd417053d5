import { loadavg } from 'node:os';
import { FrameLimiter, setThreadPriority } from '..';
import { findCpuQuota } from '../platform/node/cgroup';
import { readText } from '../platform/node/read-text';
import type { Summary } from '../stats/summary';
import { systemClock } from '../wait/real-clock';
import { describeSetting } from './setting';
import { measureTick } from './timer-tick';

export type Findings = Awaited<ReturnType<typeof examine>>;

const CLOCK_SOURCE = '/sys/devices/system/clocksource/clocksource0/current_clocksource';
const PROBE_FPS = 144;
const PROBE_MS = 1500;

/** With no spin, a frame's lateness is the overshoot of its sleep. */
async function measureOvershoot(wait: (limiter: FrameLimiter) => unknown): Promise<Summary> {
  const limiter = new FrameLimiter({ fps: PROBE_FPS, spinMs: 0, whenLate: 're-anchor' });
  const end = performance.now() + PROBE_MS;
  do await wait(limiter);
  while (performance.now() < end);
  await limiter.stop();
  return limiter.stats().latenessMs as Summary;
}

/** How long Linux lets a real-time thread run without a sleep, before it ends the process. */
function realtimeLimitMs(): number | null {
  const [, micros] = /^Max realtime timeout +(\d+)/m.exec(readText('/proc/self/limits')) ?? [];
  return micros ? Number(micros) / 1000 : null;
}

/** Users save this as JSON, so removing a field or changing its meaning needs a new `version`. */
export async function examine() {
  const setting = describeSetting();
  const findings = {
    version: 1,
    ...setting,
    clockSource: readText(CLOCK_SOURCE).trim() || null,
    timer: { claimedTickMs: setting.backend.resolutionMs, ...measureTick(systemClock) },
    overshootMs: {
      async: await measureOvershoot((limiter) => limiter.wait()),
      blocking: await measureOvershoot((limiter) => limiter.waitSync()),
    },
    quotaCores: findCpuQuota()?.cores ?? null,
    loadAverage: process.platform === 'win32' ? null : (loadavg()[0] as number),
    realtimeLimitMs: realtimeLimitMs(),
    priorities: [setThreadPriority('high'), setThreadPriority('realtime')],
  };
  setThreadPriority('normal');
  return findings;
}
