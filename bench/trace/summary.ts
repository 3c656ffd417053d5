// Whether the time that the command's summary takes is linear in loops and frames.

import { FrameLimiter, now } from 'frame-pacer';
import { VirtualClock } from 'frame-pacer/testing';
import { formatRecording } from '../../lib/cli/record/text';
import { Recorder } from '../../lib/trace/recorder';
import { Store } from '../../lib/trace/store';
import { median, printTable } from './support';

const FRAMES_PER_LOOP = 2;
const ROUNDS = 3;

const SCENES: Record<string, (loops: number, clock: VirtualClock) => unknown> = {
  'One after another, each late once': (loops, clock) => {
    for (let room = 0; room < loops; room++) {
      const limiter = new FrameLimiter({ fps: 100, name: `room-${room}`, statsWindow: 16, clock });
      while (limiter.waitSync().count < FRAMES_PER_LOOP) clock.advance(15);
      limiter.stop();
    }
  },
  'All at once, each waiting for the others': (loops, clock) => {
    for (let room = 0; room < loops; room++) {
      const limiter = new FrameLimiter({ fps: 100, name: `room-${room}`, statsWindow: 16, clock });
      limiter.start(({ count }) => (count < FRAMES_PER_LOOP ? clock.advance(1) : limiter.stop()));
    }
    return clock.runFor(2 * FRAMES_PER_LOOP * loops);
  },
};

async function main(): Promise<void> {
  const rows = [['Loops', 'How many', 'Summary, ms', 'For each loop, µs']];
  for (const [name, run] of Object.entries(SCENES)) {
    for (const loops of [5000, 50_000]) {
      // Large enough that nothing has been summed up beforehand.
      const store = new Store(4 * FRAMES_PER_LOOP * loops);
      const recorder = new Recorder(store.tables, false, () => store.step());
      await run(loops, new VirtualClock());
      recorder.close();
      const times = Array.from({ length: ROUNDS }, () => {
        const began = now();
        formatRecording([store.evidence(recorder.thread, began)]);
        return now() - began;
      });
      const ms = median(times);
      rows.push([
        name,
        loops.toLocaleString('en'),
        ms.toFixed(0),
        ((1000 * ms) / loops).toFixed(1),
      ]);
    }
  }
  const method = `Loops of ${FRAMES_PER_LOOP} frames on a virtual clock: the median of ${ROUNDS} summaries.`;
  printTable('The summary', method, rows);
}

main();
