// One round of an empty loop on real time.

import type { FrameLimiter } from 'frame-pacer';
import { cpuMs } from './support';

export const PACED = { fps: 240, settling: 12, frames: 120 };

/** Runs and stops `limiter`, and gives the process's CPU for each frame after the settling ones. */
export async function cpuMsPerFrame(
  limiter: FrameLimiter,
  onFrame?: (count: number) => void,
): Promise<number> {
  let before = NaN;
  await new Promise((resolve) => {
    limiter.start(({ count }) => {
      onFrame?.(count);
      if (count === PACED.settling) before = cpuMs();
      if (count === PACED.settling + PACED.frames) resolve(limiter.stop());
    });
  });
  return (cpuMs() - before) / PACED.frames;
}
