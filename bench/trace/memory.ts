// Whether a recording's memory stays flat, while loops come and go.

import { FrameLimiter } from 'frame-pacer';
import { recordFrames } from 'frame-pacer/trace';
import { collectGarbage, printTable } from './support';

const FRAMES_PER_LOOP = 1000;
const MARKS = [0, 200_000, 1_000_000, 5_000_000, 10_000_000];

const megabytes = (bytes: number): string => (bytes / 1e6).toFixed(1);
const rows = [['Frames', 'Heap and buffers, MB', 'Resident, MB']];
const recording = recordFrames();
let frames = 0;
for (const mark of MARKS) {
  for (; frames < mark; frames += FRAMES_PER_LOOP) {
    const limiter = new FrameLimiter({ fps: Infinity, name: `room-${frames}` });
    while (limiter.waitSync().count < FRAMES_PER_LOOP);
    limiter.stop();
  }
  // The second collection waits for the first to free its buffers.
  collectGarbage();
  collectGarbage();
  const { heapUsed, arrayBuffers, rss } = process.memoryUsage();
  rows.push([mark.toLocaleString('en'), megabytes(heapUsed + arrayBuffers), megabytes(rss)]);
}
recording.stop();
printTable(
  'Memory',
  `One recording of the default size, with a new loop every ${FRAMES_PER_LOOP} frames.`,
  rows,
);
