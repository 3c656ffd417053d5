import assert from 'node:assert';
import { FrameLimiter } from 'frame-pacer';

async function withCallback(options, onFrame) {
  const { limiter, deliver } = watchedLimiter(options, onFrame);
  await new Promise((resolve) => limiter.start((frame) => deliver(frame) || resolve()));
  await limiter.stop();
}

async function withIterator(options, onFrame) {
  const { limiter, deliver } = watchedLimiter(options, onFrame);
  for await (const frame of limiter) if (!deliver(frame)) break;
}

async function withBlockingLoop(options, onFrame) {
  const { limiter, deliver } = watchedLimiter(options, onFrame);
  while (deliver(limiter.waitSync()));
}

/** Judges each frame by Node's clock and by its own sums, so an early one ends the program. */
function watchedLimiter(options, onFrame) {
  const limiter = new FrameLimiter(options);
  const began = performance.now();
  let slots = 0;
  const deliver = (frame) => {
    const time = performance.now();
    slots += 1 + frame.skipped;
    assert.equal(frame.slot, slots);
    assert(time >= frame.deadline, `Slot ${slots} came ${frame.deadline - time} ms early`);
    // now() may trail performance.now() by the error of its calibration.
    assert(time - began >= slots * options.periodMs - 0.1, `Slot ${slots} is ahead of the grid`);
    return onFrame(frame) !== false;
  };
  return { limiter, deliver };
}

const STYLES = {
  callback: [withCallback, 'auto'],
  iterator: [withIterator, 'auto'],
  'async spin': [withIterator, Infinity],
  blocking: [withBlockingLoop, 'auto'],
  'blocking spin': [withBlockingLoop, Infinity],
};

export const ALL_STYLES = Object.keys(STYLES);
export const ASYNC_STYLES = ALL_STYLES.filter((style) => !style.startsWith('blocking'));

/** Waits for frames in one of the ways that a user can, until `onFrame` returns false. */
export function pace(style, periodMs, onFrame = () => {}) {
  const [loop, spinMs] = STYLES[style];
  return loop({ periodMs, spinMs }, onFrame);
}
