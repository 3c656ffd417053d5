// The contenders. Each runs in whichever process loads this file.

import { FrameLimiter } from 'frame-pacer';

/** Starts calling `onFrame`, and returns a function that stops it. */
type Contender = (fps: number, onFrame: () => void) => () => unknown;

const CONTENDERS = {
  'frame-pacer'(fps, onFrame) {
    const limiter = new FrameLimiter({ fps }).start(onFrame);
    return () => limiter.stop();
  },
  // The global one, as an app would use it: Chromium's in a renderer, and Node's elsewhere.
  setInterval(fps, onFrame) {
    const timer = setInterval(onFrame, 1000 / fps);
    return () => clearInterval(timer);
  },
} satisfies Record<string, Contender>;

export type ContenderName = keyof typeof CONTENDERS;

export interface Round {
  intervalsMs: number[];
  /** Of the whole process, over those intervals. */
  cpuMs: number;
}

const UNCOUNTED_FRAMES = 20;

/** `performance.now()` will not do, because a renderer coarsens it to 0.1 ms. */
function stampMs(): number {
  const [seconds, nanoseconds] = process.hrtime();
  return seconds * 1000 + nanoseconds / 1e6;
}

export function measure(name: ContenderName, fps: number, frames: number): Promise<Round> {
  const stamps = new Float64Array(frames + 1);
  let index = -UNCOUNTED_FRAMES;
  let cpuBefore: NodeJS.CpuUsage;
  return new Promise((resolve) => {
    const stop = CONTENDERS[name](fps, () => {
      const time = stampMs();
      if (index >= 0) stamps[index] = time;
      if (index === 0) cpuBefore = process.cpuUsage();
      if (index++ < frames) return;
      const { user, system } = process.cpuUsage(cpuBefore);
      stop();
      const intervalsMs = Array.from(stamps.subarray(1), (end, at) => end - (stamps[at] as number));
      resolve({ intervalsMs, cpuMs: (user + system) / 1000 });
    });
  });
}
