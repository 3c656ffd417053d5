import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import type { Probe } from './memory-probe';
import { RELEASED, ROOT } from './paths';
import type { Verdict } from './targets';

const MOST_WINDOW_BYTES = 200_000;

function bytes(probe: Probe, checkout = ''): number {
  const args = ['--expose-gc', join(__dirname, 'memory-probe.js'), probe, checkout];
  return Math.round(Number(execFileSync(process.execPath, args, { encoding: 'utf8' })));
}

function measure(name: string, checkout: string) {
  const of = (probe: Probe): number => bytes(probe, checkout);
  return {
    name,
    new: of('new'),
    steady: of('steady'),
    changing: of('changing'),
    sleep: of('sleep'),
  };
}

const kB = (count: number): string => `${(count / 1000).toFixed(1)} kB`;

export function compareMemory(against: string | undefined) {
  const ours = measure('frame-pacer', ROOT);
  const builds = [
    ours,
    ...(against ? [measure('against', against)] : []),
    measure('released', RELEASED),
  ];
  const nodeSleep = bytes('node-sleep');
  const table = [
    ['', 'New limiter', 'Full window', 'Full, rate changing', 'Pending sleep'],
    ...builds.map((row) => [
      row.name,
      ...[row.new, row.steady, row.changing].map(kB),
      `${row.sleep} bytes`,
    ]),
    ['timers/promises', '-', '-', '-', `${nodeSleep} bytes`],
  ];
  const largest = Math.max(ours.steady, ours.changing);
  const verdicts: Verdict[] = [
    {
      met: largest <= MOST_WINDOW_BYTES,
      text: `a full default window takes up to ${kB(largest)} (at most ${kB(MOST_WINDOW_BYTES)})`,
    },
    {
      met: ours.sleep <= nodeSleep,
      text: `a pending sleep takes ${ours.sleep} bytes (at most Node's ${nodeSleep})`,
    },
  ];
  return { table, verdicts, report: { version: 1, builds, nodeSleep } };
}
