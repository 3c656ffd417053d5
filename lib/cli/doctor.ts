import { readFileSync } from 'node:fs';
import { loadavg } from 'node:os';
import { backendInfo, FrameLimiter, setThreadPriority } from '..';
import { findCpuQuota } from '../backend/cgroup';
import type { Summary } from '../core/summary';
import { describeMachine } from './bench/report';
import { advise, type Findings, formatFindings } from './diagnosis';
import { readFlags } from './flags';

const HELP = `Usage: frame-pacer doctor

Reports this machine's clock, timer, wake overshoot, CPU quota and privileges, and what to change.
It takes about 3 seconds.`;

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

function kernelClockSource(): string | null {
  try {
    const path = '/sys/devices/system/clocksource/clocksource0/current_clocksource';
    return readFileSync(path, 'utf8').trim();
  } catch {
    return null;
  }
}

async function examine(): Promise<Findings> {
  const findings = {
    machine: describeMachine(),
    backend: backendInfo(),
    clockSource: kernelClockSource(),
    quotaCores: findCpuQuota()?.cores ?? null,
    loadAverage: process.platform === 'win32' ? null : (loadavg()[0] as number),
    overshootMs: {
      async: await measureOvershoot((limiter) => limiter.wait()),
      blocking: await measureOvershoot((limiter) => limiter.waitSync()),
    },
    priorities: [setThreadPriority('high'), setThreadPriority('realtime')],
  };
  setThreadPriority('normal');
  return findings;
}

export async function doctorCommand(args: string[]): Promise<void> {
  if (readFlags(args, { help: 'boolean' }).help) return console.log(HELP);
  const findings = await examine();
  const advice = advise(findings).map((line) => `- ${line}`);
  console.log([formatFindings(findings), '', 'What to change', ...advice].join('\n'));
}
