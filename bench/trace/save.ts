// Whether saving a full recording makes the frames of a running loop late.

import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { FrameLimiter, now } from 'frame-pacer';
import { recordFrames } from 'frame-pacer/trace';
import { burn, printTable, quantile } from './support';

const FPS = 240;
const ROUNDS = 2;

/** 100 loops of 1,000 frames, fast enough to fill it in a second, with stalls that make many late. */
async function fill(): Promise<void> {
  const run = (room: number): Promise<unknown> =>
    new Promise((resolve) => {
      const limiter = new FrameLimiter({ fps: 1000, name: `room-${room}` });
      limiter.start(({ count }) => {
        if (room === 0 && count % 50 === 0) burn(3);
        if (count === 1000) resolve(limiter.stop());
      });
    });
  await Promise.all(Array.from({ length: 100 }, (_, room) => run(room)));
}

async function main(): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'frame-pacer-bench-'));
  const recording = recordFrames();
  await fill();
  let lateness: number[] = [];
  const limiter = new FrameLimiter({ fps: FPS }).start((frame) => lateness.push(frame.latenessMs));
  await delay(300);

  const results = ['.html', '.json', '.csv', 'Not saving'].map((name) => ({
    name,
    lateness: [] as number[],
    elapsedMs: 0,
  }));
  for (let round = 0; round < ROUNDS; round++) {
    for (const result of results) {
      const began = now();
      lateness = result.lateness;
      await (result.name.startsWith('.')
        ? recording.save(join(folder, `ticks${result.name}`))
        : delay(1000));
      result.elapsedMs += now() - began;
    }
  }
  await Promise.all([limiter.stop(), recording.stop()]);

  const rows = results.map(({ name, lateness, elapsedMs }) => {
    const size = statSync(join(folder, `ticks${name}`), { throwIfNoEntry: false })?.size;
    return [
      name,
      size ? (size / 1e6).toFixed(1) : '',
      (elapsedMs / ROUNDS / 1000).toFixed(2),
      `${lateness.filter((ms) => ms > 1).length} of ${lateness.length}`,
      ...[0.5, 0.99, 1].map((share) => quantile(lateness, share).toFixed(2)),
    ];
  });
  rmSync(folder, { recursive: true });
  printTable(
    'Saving',
    `100,000 frames of 100 loops, saved ${ROUNDS} times in each format beside a loop at ${FPS} fps.`,
    [['Format', 'MB', 'Seconds', 'Misses', 'Lateness P50, ms', 'P99', 'Max'], ...rows],
  );
}

main();
