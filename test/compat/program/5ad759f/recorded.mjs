// Records two loops on a virtual clock, which gives the same frames in every run, and saves them
// to each file that it is given.

import { FrameLimiter } from 'frame-pacer';
import { VirtualClock } from 'frame-pacer/testing';
import { recordFrames } from 'frame-pacer/trace';

const clock = new VirtualClock();
const recording = recordFrames({ maxFrames: 100, profile: false });
const loops = [
  new FrameLimiter({ name: '=tick, "a"', fps: 100, clock }).start(({ count }) =>
    clock.advance(count === 3 ? 24 : 1),
  ),
  new FrameLimiter({ fps: 50, origin: 5, leadMs: 1, clock }).start(() => clock.advance(0.5)),
];
clock.schedule(68, () => clock.advance(6));
await clock.runFor(100);
await Promise.all(loops.map((loop) => loop.stop()));
await recording.stop();
for (const file of process.argv.slice(2)) await recording.save(file);
console.log(JSON.stringify({ misses: recording.misses(), notes: recording.notes() }, null, 2));
