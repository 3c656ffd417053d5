// The scenarios that live-probe.ts measures.

import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { builds } from './builds';
import type { LiveProbes } from './live-probe';
import type { Options } from './options';
import type { Outcome } from './outcome';
import { mean, measuredBy, pairedDifference } from './paired';
import { ROOT } from './paths';
import { atMost, findingOf } from './targets';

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

const STEPS_MS = [0, 0.1, 1.6, 2.6];
const MOST_POINTS_MORE_LATE = 3;
const LEAST_JOB_PERCENT = 50;

export function compareBetweenFrames({ short, rounds = short ? 2 : 6 }: Options): Outcome {
  const rows = STEPS_MS.map((stepMs) => ({
    stepMs,
    name: stepMs > 0 ? `Steps of ${stepMs} ms` : 'No job',
    late: [] as number[],
    job: [] as number[],
  }));
  for (let round = 0; round < rounds; round++) {
    for (const row of round % 2 ? rows.toReversed() : rows) {
      const { late, job } = probe('besideJob', ROOT, row.stepMs);
      row.late.push(late);
      row.job.push(job);
    }
  }
  const alone = measuredBy(rows[0]?.late ?? []);
  const share = (percents: number[]): string => `${mean(percents).toFixed(1)}%`;
  const data = { version: 1 as const, rows };
  return {
    conditions: `128 fps with 2 ms of work a frame, beside a job in betweenFrames(); ${rounds} × 1.5 s`,
    table: [
      ['', 'Over 50 µs late', "The job's time"],
      ...rows.map(({ name, late, job }) => [name, share(late), share(job)]),
    ],
    verdicts: rows.slice(1).flatMap(({ name, late, job }) => [
      atMost(
        findingOf(
          pairedDifference(measuredBy(late), alone),
          (by) => `${name}: the share of late frames is ${by} points from that with no job`,
        ),
        MOST_POINTS_MORE_LATE,
      ),
      {
        met: mean(job) >= LEAST_JOB_PERCENT,
        text: `${name}: the job has ${share(job)} of the time (at least ${LEAST_JOB_PERCENT})`,
      },
    ]),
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
