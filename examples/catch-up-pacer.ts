// A 30 fps game has one frame of 100 ms, and wins the time back in the frames that follow.

import { CatchUpPacer, sleepSync } from 'frame-pacer';

const pacer = new CatchUpPacer({ mode: 3, lookBack: 30 });

for (const workMs of [5, 100, 5, 5, 5, 5, 5]) {
  sleepSync(workMs);
  const { durationMs, late, syncInterval } = pacer.paceSync();
  const verdict = `${late ? 'late' : 'on time'}, sync interval ${syncInterval}`;
  console.log(`${workMs} ms of work lasted ${durationMs.toFixed(1)} ms: ${verdict}`);
}
console.log(`Reported rate: ${pacer.fps.toFixed(1)} fps`);
