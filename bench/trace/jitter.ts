// Whether recording or profiling disturbs a paced loop, and what each costs in CPU.

import { FrameLimiter, now } from 'frame-pacer';
import { type RecordOptions, recordFrames } from 'frame-pacer/trace';
import { cpuMs, median, printTable, quantile } from './support';

const FPS = 240;
const ROUNDS = 10;
const FRAMES = 120;
const SETTLING_FRAMES = 12;

/** The two rows that do not record show how far apart noise alone puts two rows. */
const MODES: [name: string, options: RecordOptions | undefined][] = [
  ['Not recording', undefined],
  ['Recording', {}],
  ['Not recording, again', undefined],
  ['Recording with `profile`', { profile: true }],
];

async function runRound(jitters: number[]): Promise<number> {
  const stamps = new Float64Array(SETTLING_FRAMES + FRAMES);
  const limiter = new FrameLimiter({ fps: FPS });
  let cpuBefore = 0;
  await new Promise((resolve) => {
    limiter.start(({ count }) => {
      stamps[count - 1] = now();
      if (count === SETTLING_FRAMES) cpuBefore = cpuMs();
      if (count === stamps.length) resolve(limiter.stop());
    });
  });
  const cpuShare = ((cpuMs() - cpuBefore) * FPS) / (1000 * FRAMES);
  for (let at = SETTLING_FRAMES; at < stamps.length; at++) {
    jitters.push(Math.abs((stamps[at] as number) - (stamps[at - 1] as number) - 1000 / FPS));
  }
  return cpuShare;
}

async function main(): Promise<void> {
  const results = MODES.map(([name, options]) => ({
    name,
    options,
    jitters: [] as number[],
    cpuShares: [] as number[],
    startsMs: [] as number[],
  }));
  await runRound([]);
  for (let round = 0; round < ROUNDS; round++) {
    for (const { options, jitters, cpuShares, startsMs } of results) {
      const began = now();
      const recording = options && recordFrames(options);
      startsMs.push(now() - began);
      cpuShares.push(await runRound(jitters));
      await recording?.stop();
    }
  }
  printTable(
    'Jitter and CPU',
    `An empty loop at ${FPS} fps, in ${ROUNDS} rounds in turn of ${FRAMES} frames. CPU is the whole process's.`,
    [
      ['', 'Jitter P50, µs', 'P90', 'P99', 'CPU', 'Time to start, ms'],
      ...results.map(({ name, options, jitters, cpuShares, startsMs }) => [
        name,
        ...[0.5, 0.9, 0.99].map((share) => (1000 * quantile(jitters, share)).toFixed(1)),
        `${(100 * median(cpuShares)).toFixed(1)}%`,
        options ? median(startsMs).toFixed(1) : '',
      ]),
    ],
  );
}

main();
