import { FrameLimiter } from '../../lib';
import { VirtualClock } from '../../lib/testing';

export function virtualLimiter(options) {
  const clock = new VirtualClock();
  return { clock, limiter: new FrameLimiter({ ...options, clock }) };
}

/** Starts a limiter that collects its frames. `work(frame)` gives each one's length in ms. */
export function startVirtual(options, work = () => 0) {
  const { clock, limiter } = virtualLimiter(options);
  const frames = [];
  limiter.start((frame) => {
    frames.push(frame);
    clock.advance(work(frame) ?? 0);
  });
  return { clock, limiter, frames };
}

/** One field of every frame, to two decimals. */
export const column = (frames, field) => frames.map((frame) => Number(frame[field].toFixed(2)));
