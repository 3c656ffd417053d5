// Whether recording or profiling disturbs a paced loop, and what each costs in CPU.

import { FrameLimiter, now } from 'frame-pacer';
import { type RecordOptions, recordFrames } from 'frame-pacer/trace';
import { cpuMsPerFrame, PACED } from './paced';
import { median, printTable, quantile } from './support';

const ROUNDS = 10;
const PERIOD_MS = 1000 / PACED.fps;

/** The two rows that do not record show how far apart noise alone puts two rows. */
const MODES: [name: string, options: RecordOptions | undefined][] = [
  ['Not recording', undefined],
  ['Recording', {}],
  ['Not recording, again', undefined],
  ['Recording with `profile`', { profile: true }],
];

async function runRound(jitters: number[]): Promise<number> {
  const stamps = new Float64Array(PACED.settling + PACED.frames);
  const cpuMs = await cpuMsPerFrame(new FrameLimiter({ fps: PACED.fps }), (count) => {
    stamps[count - 1] = now();
  });
  for (let at = PACED.settling; at < stamps.length; at++) {
    jitters.push(Math.abs((stamps[at] as number) - (stamps[at - 1] as number) - PERIOD_MS));
  }
  return cpuMs / PERIOD_MS;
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
    `An empty loop at ${PACED.fps} fps, in ${ROUNDS} rounds in turn of ${PACED.frames} frames. CPU is the whole process's.`,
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
