// What leadMs: 'auto' learns, through a real FrameLimiter on virtual time.

import { FrameLimiter } from 'frame-pacer';
import { VirtualClock } from 'frame-pacer/testing';
import { Noise } from '../../sim/noise';
import { WORKLOADS, type Workload } from '../../sim/workloads';
import { medianAndWorst, met, overSeeds } from './seeds';

const FRAMES = 14_400;
const MISS_RATE = 0.01;
const MAX_OVERRUNS = 1.5 * MISS_RATE;

/** Every frame counts, from the first. An overrun is judged here, not by the limiter. */
function play(workMs: Workload, seed: number): { leadMs: number; overruns: number } {
  const noise = new Noise(seed);
  const clock = new VirtualClock();
  const limiter = new FrameLimiter({ fps: 60, leadMs: 'auto', missRate: MISS_RATE, clock });
  let leadMs = 0;
  let overruns = 0;
  for (let n = 0; n < FRAMES; n++) {
    const frame = limiter.waitSync();
    clock.advance(workMs(noise, n));
    leadMs += frame.leadMs;
    if (clock.now() > frame.deadline) overruns += 1;
  }
  return { leadMs: leadMs / FRAMES, overruns: overruns / FRAMES };
}

export function autoLeadTable(seeds: number): string[][] {
  const head = ['Work', 'Mean lead, ms', 'Target', 'Overruns, %', 'Target', 'Both in target'];
  const rows = WORKLOADS.map(({ name, workMs, maxLeadMs }) => {
    const runs = overSeeds(seeds, (seed) => play(workMs, seed));
    return [
      name,
      medianAndWorst(
        runs.map(({ leadMs }) => leadMs),
        2,
      ),
      String(maxLeadMs),
      medianAndWorst(
        runs.map(({ overruns }) => overruns * 100),
        2,
      ),
      String(MAX_OVERRUNS * 100),
      met(runs, ({ leadMs, overruns }) => leadMs <= maxLeadMs && overruns <= MAX_OVERRUNS),
    ];
  });
  return [head, ...rows];
}
