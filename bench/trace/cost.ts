// What recording adds to one frame: on the cold caches of a paced loop, and with no waiting at all.

import type * as Pacer from 'frame-pacer';
import type * as Testing from 'frame-pacer/testing';
import type * as Trace from 'frame-pacer/trace';
import { loadFrom, ROOT } from '../compare/paths';
import { cpuMsPerFrame, PACED } from './paced';
import { median, printTable } from './support';

const ROUNDS = 15;
/** More than a recording keeps, so that the work of summing them up is counted. */
const FRAMES = 150_000;

type Build = typeof Pacer & typeof Testing & typeof Trace;
const load = (checkout: string): Build => ({
  ...loadFrom<typeof Pacer>(checkout),
  ...loadFrom<typeof Testing>(checkout, 'testing'),
  ...loadFrom<typeof Trace>(checkout, 'trace'),
});

/** Runs a loop, and gives its milliseconds a frame. */
type Style = (build: Build) => Promise<number>;

const paced: Style = ({ FrameLimiter }) =>
  cpuMsPerFrame(new FrameLimiter({ fps: PACED.fps, spinMs: 0 }));

function flatOut(run: (build: Build) => unknown): Style {
  return async (build) => {
    const began = performance.now();
    await run(build);
    return (performance.now() - began) / FRAMES;
  };
}

const STYLES: Record<string, Style> = {
  [`\`start()\` at ${PACED.fps} fps`]: paced,
  '`start()`': flatOut(
    ({ FrameLimiter }) =>
      new Promise((resolve) => {
        const limiter = new FrameLimiter({ fps: Infinity });
        limiter.start(({ count }) => count === FRAMES && resolve(limiter.stop()));
      }),
  ),
  '`waitSync()`': flatOut(({ FrameLimiter }) => {
    const limiter = new FrameLimiter({ fps: Infinity });
    while (limiter.waitSync().count < FRAMES);
  }),
  'Every frame late, on a virtual clock': flatOut(({ FrameLimiter, VirtualClock }) => {
    const clock = new VirtualClock();
    const limiter = new FrameLimiter({ fps: 100, clock });
    while (limiter.waitSync().count < FRAMES) clock.advance(15);
  }),
};

async function microsecondsPerFrame(build: Build, run: Style, record: boolean): Promise<number> {
  const recording = record ? build.recordFrames() : undefined;
  const ms = await run(build);
  await recording?.stop();
  return 1000 * ms;
}

async function main(): Promise<void> {
  const build = load(ROOT);
  const rows = [['Loop', 'Not recording, µs', 'Recording, µs', 'Added, µs']];
  for (const [style, run] of Object.entries(STYLES)) {
    const off: number[] = [];
    const on: number[] = [];
    for (let round = 0; round < ROUNDS; round++) {
      off.push(await microsecondsPerFrame(build, run, false));
      on.push(await microsecondsPerFrame(build, run, true));
    }
    const added = on.map((us, round) => us - (off[round] as number));
    rows.push([style, ...[off, on, added].map((values) => median(values).toFixed(2))]);
  }
  const method =
    `An empty loop: the median of ${ROUNDS} rounds in turn. The first is the CPU of ${PACED.frames} frames ` +
    `with no spin, and the others are the time of ${FRAMES} frames that never wait.`;
  printTable('Cost of a frame', method, rows);
}

main();
