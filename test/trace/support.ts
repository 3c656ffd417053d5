import { createRequire } from 'node:module';
import { onTestFinished } from 'vitest';

// The page's template exists only in the build, so these tests load that.
export const load = createRequire(__filename);
export const pacer = load('frame-pacer');
export const { recordFrames } = load('frame-pacer/trace');
const { VirtualClock } = load('frame-pacer/testing');

/** A recording, and a way to start loops on one virtual clock. `work` gives each frame's length. */
export function virtualRecording(options) {
  const recording = recordFrames(options);
  onTestFinished(() => recording.stop());
  const clock = new VirtualClock();
  const start = (loopOptions, work = () => 0) =>
    new pacer.FrameLimiter({ fps: 100, clock, ...loopOptions }).start((frame) => {
      clock.advance(work(frame));
    });
  return { recording, clock, start };
}

/** Work of `ms` in one frame, and none in the others. */
export const once = (count, ms) => (frame) => (frame.count === count ? ms : 0);
