import { builds, runProbe } from './builds';
import type { Options } from './options';
import type { Outcome } from './outcome';
import type { Probe } from './probe';
import type { Verdict } from './targets';

const MOST_WINDOW_BYTES = 200_000;

function measure(name: string, checkout: string) {
  const bytes = (probe: Probe): number => Math.round(runProbe(probe, checkout));
  return {
    name,
    new: bytes('new'),
    steady: bytes('steady'),
    changing: bytes('changing'),
    sleep: bytes('sleep'),
  };
}

const kB = (count: number): string => `${(count / 1000).toFixed(1)} kB`;

const windowVerdict = (rate: string, bytes: number): Verdict => ({
  met: bytes <= MOST_WINDOW_BYTES,
  text: `a full window at a ${rate} rate takes ${kB(bytes)} (at most ${kB(MOST_WINDOW_BYTES)})`,
});

export function compareMemory({ against }: Options): Outcome {
  const rows = builds(against).map(({ name, checkout }) => measure(name, checkout));
  const ours = rows[0] as (typeof rows)[number];
  const nodeSleep = Math.round(runProbe('node-sleep'));
  const data = { version: 1 as const, builds: rows, nodeSleep };
  return {
    conditions: 'Heap and array buffers after a full collection, with the default window',
    table: [
      ['', 'New limiter', 'Full window', 'Full, rate changing', 'Pending sleep'],
      ...rows.map((row) => [
        row.name,
        ...[row.new, row.steady, row.changing].map(kB),
        `${row.sleep} bytes`,
      ]),
      ['timers/promises', '-', '-', '-', `${nodeSleep} bytes`],
    ],
    verdicts: [
      windowVerdict('steady', ours.steady),
      windowVerdict('changing', ours.changing),
      {
        met: ours.sleep <= nodeSleep,
        text: `a pending sleep takes ${ours.sleep} bytes (at most Node's ${nodeSleep})`,
      },
    ],
    aims: [],
    remarks: [],
    data,
  };
}
