// The scenarios that live-probe.ts measures.

import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { builds } from './builds';
import type { LiveProbes } from './live-probe';
import type { Options } from './options';
import type { Outcome } from './outcome';

function probe<Name extends keyof LiveProbes>(
  name: Name,
  checkout: string,
  amount = 0,
  variables = {},
): Awaited<ReturnType<LiveProbes[Name]>> {
  const args = [join(__dirname, 'live-probe.js'), name, checkout, `${amount}`];
  const env = { ...process.env, ...variables };
  return JSON.parse(
    execFileSync(process.execPath, args, { encoding: 'utf8', env, timeout: 120_000 }),
  );
}

const BACK_ENDS = Object.entries({
  native: {},
  'thread waker': { FRAME_PACER_WAKER: 'thread' },
  JavaScript: { FRAME_PACER_BACKEND: 'js' },
});
/** About 100 passes are counted, and the first and the last may be counted without their frames. */
const LEAST_FRAMES_PER_PASS = 0.98;

export function compareReadable({ against }: Options): Outcome {
  const rows = builds(against).flatMap(({ name, checkout }) =>
    BACK_ENDS.map(([backEnd, variables]) => ({
      name: `${name}, ${backEnd}`,
      frames: probe('framesPerPass', checkout, 0, variables),
    })),
  );
  rows.push({ name: 'setInterval', frames: probe('framesPerPass', '') });
  const data = { version: 1 as const, rows };
  return {
    conditions:
      '60 fps beside 20 sockets that are always readable, and take 20 ms a pass; 2 s a row',
    table: [['', 'Frames a pass'], ...rows.map(({ name, frames }) => [name, frames.toFixed(2)])],
    verdicts: rows.slice(0, BACK_ENDS.length).map(({ name, frames }) => ({
      met: frames >= LEAST_FRAMES_PER_PASS,
      text: `${name}: ${frames.toFixed(2)} frames for each pass of the event loop (one, to within 2%)`,
    })),
    aims: [],
    remarks: [],
    data,
  };
}

const MOST_CROWD_MB = 300;

export function compareCrowdMemory({ against, short }: Options): Outcome {
  const seconds = short ? 15 : 40;
  const rows = builds(against).map(({ name, checkout }) => ({
    name,
    peaksMb: probe('crowdMegabytes', checkout, seconds),
  }));
  const peak = rows[0]?.peaksMb[1] ?? NaN;
  const data = { version: 1 as const, rows };
  return {
    conditions: 'The peak resident size of 20,000 loops at 20 fps, on default options',
    table: [
      ['', `After ${seconds / 2} s, MB`, `After ${seconds} s, MB`],
      ...rows.map(({ name, peaksMb }) => [name, ...peaksMb.map((mb) => mb.toFixed(0))]),
    ],
    verdicts: [
      {
        met: peak < MOST_CROWD_MB,
        text: `the peak is ${peak.toFixed(0)} MB (under ${MOST_CROWD_MB})`,
      },
    ],
    aims: [],
    remarks: [],
    data,
  };
}
