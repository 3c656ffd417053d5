// What recording adds to one frame, with no waiting to hide it.

import { FrameLimiter, now } from 'frame-pacer';
import { recordFrames } from 'frame-pacer/trace';
import { median, printTable } from './support';

const ROUNDS = 15;
const FRAMES = 20_000;

const STYLES: Record<string, (limiter: FrameLimiter) => unknown> = {
  '`start()`': (limiter) =>
    new Promise((resolve) =>
      limiter.start(({ count }) => count === FRAMES && resolve(limiter.stop())),
    ),
  '`waitSync()`': (limiter) => {
    while (limiter.waitSync().count < FRAMES);
  },
};

async function microsecondsPerFrame(
  run: (typeof STYLES)[string],
  record: boolean,
): Promise<number> {
  const recording = record ? recordFrames() : undefined;
  const began = now();
  await run(new FrameLimiter({ fps: Infinity }));
  const elapsedMs = now() - began;
  await recording?.stop();
  return (1000 * elapsedMs) / FRAMES;
}

async function main(): Promise<void> {
  const rows = [['Loop', 'Not recording, µs', 'Recording, µs', 'Added, µs']];
  for (const [name, run] of Object.entries(STYLES)) {
    const off: number[] = [];
    const on: number[] = [];
    for (let round = 0; round < ROUNDS; round++) {
      off.push(await microsecondsPerFrame(run, false));
      on.push(await microsecondsPerFrame(run, true));
    }
    const added = on.map((us, round) => us - (off[round] as number));
    rows.push([name, ...[off, on, added].map((values) => median(values).toFixed(2))]);
  }
  const method = `An empty, uncapped loop: the median of ${ROUNDS} rounds in turn, of ${FRAMES} frames.`;
  printTable('Cost of a frame', method, rows);
}

main();
