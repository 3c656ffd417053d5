// One round of harm.ts: runs 1,000 empty loops at 60 Hz, and prints how late their frames were.

import { setTimeout as delay } from 'node:timers/promises';
import { FrameLimiter, now } from 'frame-pacer';
import { recordFrames } from 'frame-pacer/trace';

const [phases, mode, path = ''] = process.argv.slice(2);
const PERIOD_MS = 1000 / 60;

async function main(): Promise<void> {
  const recording = mode === 'within' || mode === 'saving' ? recordFrames() : undefined;
  let seen = { frames: 0, late: 0, heldMs: 0 };
  let last = now();
  for (let room = 0; room < 1000; room++) {
    const origin = phases === 'spread' ? Math.random() * PERIOD_MS : undefined;
    new FrameLimiter({ fps: 60, name: `room-${room}`, origin }).start(({ deadline, skipped }) => {
      const time = now();
      seen.frames += 1 + skipped;
      seen.late += Number(time - deadline > 2) + skipped;
      // For this long a frame was due, and none ran.
      seen.heldMs = Math.max(seen.heldMs, time - Math.max(last, deadline));
      last = time;
    });
  }
  await delay(mode === 'saving' ? 2000 : 1000);
  seen = { frames: 0, late: 0, heldMs: 0 };
  await (mode === 'saving' ? recording?.save(path) : delay(10_000));
  console.log(JSON.stringify({ latePercent: (100 * seen.late) / seen.frames, ...seen }));
  process.exit();
}

main();
