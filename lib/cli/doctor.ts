// The `doctor` command. It puts what examine.ts finds into plain words, and gives advice.

import type { Summary } from '..';
import { examine, type Findings } from './examine';
import { readFlags } from './flags';
import { microseconds } from './table';

const HELP = `Usage: frame-pacer doctor [--json]

Reports this machine's clock, timer, wake overshoot, CPU quota and privileges, and what to change.
It takes about 4 seconds.

  --json   Print the findings as JSON, to keep or to send with a bug report`;

/** Reading these takes a system call and a microsecond or more. */
const SLOW_CLOCK_SOURCES = ['hpet', 'acpi_pm', 'jiffies'];

const milliseconds = (ms: number): string => `${Number(ms.toPrecision(3))} ms`;

function describeTick(timer: Findings['timer']): string {
  const { claimedTickMs, measuredTickMs, shortestSleepMs } = timer;
  const measured =
    measuredTickMs === null
      ? `none measured (the shortest sleep takes ${microseconds(shortestSleepMs)} µs)`
      : `${milliseconds(measuredTickMs)} measured`;
  const claimed = claimedTickMs < 0.01 ? 'high resolution' : milliseconds(claimedTickMs);
  return `${measured}; the system claims ${claimed}`;
}

export function formatFindings(findings: Findings): string {
  const { machine, backend, clockSource, quotaCores, loadAverage, overshootMs } = findings;
  const { timer, realtimeLimitMs: limit } = findings;
  const source = clockSource ? ` on ${clockSource}` : '';
  const late = ({ p50, p90, max }: Summary): string =>
    `${microseconds(p50)} µs late as a rule, 1 in 10 over ${microseconds(p90)} µs, worst ${microseconds(max)} µs`;
  const lines = [
    ['Machine', `${machine.cpu}, ${machine.cores} cores, ${machine.os}, ${machine.runtime}`],
    ['Back end', backend.backend === 'native' ? 'native' : 'JavaScript'],
    ['Clock', `${backend.clock}${source}; the spin reads ${backend.spin}`],
    ['Timer', `${backend.timer}; the event loop is woken by ${backend.waker}`],
    ['Tick', describeTick(timer)],
    ['Async wakes', late(overshootMs.async)],
    ['Blocking wakes', late(overshootMs.blocking)],
    ['CPU quota', quotaCores === null ? 'none found' : `${Number(quotaCores.toFixed(2))} cores`],
    ...(loadAverage === null ? [] : [['Load average', loadAverage.toFixed(2)]]),
    ['Real-time limit', limit === null ? 'none found' : `${limit} ms of unbroken work`],
    ...findings.priorities.map(({ requested, granted, reason }) => [
      `'${requested}'`,
      `${granted === requested ? 'available' : 'not available'}${reason ? `: ${reason}` : ''}`,
    ]),
  ];
  return lines.map(([name = '', value]) => `${name.padEnd(17)}${value}`).join('\n');
}

export function advise(findings: Findings): string[] {
  const { machine, backend, clockSource, quotaCores, loadAverage, overshootMs } = findings;
  const tickMs = findings.timer.measuredTickMs ?? 0;
  const busy = loadAverage !== null && loadAverage > 0.75 * machine.cores;
  const wakesLate = overshootMs.async.p90 > Math.max(tickMs, backend.resolutionMs) + 0.5;
  const advice = [
    backend.fallbackReason &&
      `The native addon is not in use (${backend.fallbackReason}). Fix that first: it is more precise and cheaper.`,
    tickMs > 2 &&
      `The timer ticks only every ${milliseconds(tickMs)}, so precision takes a long spin. Use spinMs: 0 where CPU matters more.`,
    SLOW_CLOCK_SOURCES.includes(clockSource ?? '') &&
      `The kernel tells the time by ${clockSource}, which is slow to read. Look in dmesg for why it gave up on the TSC.`,
    quotaCores !== null &&
      "A process that uses up its CPU quota is stopped for up to 100 ms. Keep spinMs at 'auto', which backs off, and keep your own work well under the quota, or pin cores (cpuset) instead.",
    findings.realtimeLimitMs !== null &&
      "Under a real-time limit, one long frame at 'realtime' priority would kill the process, so setThreadPriority goes no higher than 'high'. If you need more, start the program where ulimit -R says unlimited, such as a systemd service with LimitRTTIME=infinity.",
    busy &&
      "The machine is busy, so frames must queue for a core. Call setThreadPriority('high'), or run less beside them.",
    wakesLate &&
      !busy &&
      'Sleeps often end over half a millisecond late although the machine is not busy. The usual causes are a shared virtual machine and deep power saving: use dedicated cores or a performance power plan, or pay CPU for a longer spin with spinMs: 2.',
  ].filter((line): line is string => Boolean(line));
  return advice.length > 0 ? advice : ['Nothing: the default options suit this machine.'];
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
