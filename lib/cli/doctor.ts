import { readFileSync } from 'node:fs';
import { loadavg } from 'node:os';
import { FrameLimiter, setThreadPriority } from '..';
import { findCpuQuota } from '../platform/node/cgroup';
import type { Summary } from '../stats/summary';
import { systemClock } from '../wait/real-clock';
import { advise, type Findings, formatFindings } from './diagnosis';
import { readFlags } from './flags';
import { describeSetting } from './setting';
import { measureTick } from './timer-tick';

const HELP = `Usage: frame-pacer doctor [--json]

Reports this machine's clock, timer, wake overshoot, CPU quota and privileges, and what to change.
It takes about 4 seconds.

  --json   Print the findings as JSON, to keep or to send with a bug report`;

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

/** Empty where the system has no such file. */
function readText(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

function kernelClockSource(): string | null {
  const path = '/sys/devices/system/clocksource/clocksource0/current_clocksource';
  return readText(path).trim() || null;
}

function realtimeLimitMs(): number | null {
  const [, micros] = /^Max realtime timeout +(\d+)/m.exec(readText('/proc/self/limits')) ?? [];
  return micros ? Number(micros) / 1000 : null;
}

async function examine(): Promise<Findings> {
  const setting = describeSetting();
  const findings: Findings = {
    version: 1,
    ...setting,
    clockSource: kernelClockSource(),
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

export async function doctorCommand(args: string[]): Promise<void> {
  const { help, json } = readFlags(args, { json: 'boolean', help: 'boolean' });
  if (help) return console.log(HELP);
  const findings = await examine();
  const advice = advise(findings);
  if (json) return console.log(JSON.stringify({ ...findings, advice }, null, 2));
  const bullets = advice.map((line) => `- ${line}`);
  console.log([formatFindings(findings), '', 'What to change', ...bullets].join('\n'));
}
