import { checkInteger, checkNumber } from '../base/check';
import { rangeError } from '../base/errors';

/** Up to here, a double holds every whole number with room for a loop on top. */
const MAX_POSITION = 1e15;
const MAX_CROSSED = 1_000_000;

/**
 * Every whole frame that an animation passed on its way from `from` (excluded) to `to` (included).
 * With `loopLength`, frames count from 0 again at that length, and `to < from` means it wrapped.
 */
export function crossedFrames(from: number, to: number, loopLength?: number): number[] {
  const first = Math.floor(checkNumber('from', from, 0, MAX_POSITION)) + 1;
  let last = Math.floor(checkNumber('to', to, 0, MAX_POSITION));
  if (loopLength !== undefined) {
    checkInteger('loopLength', loopLength, 1, MAX_POSITION);
    if (to < from) last += loopLength * Math.max(1, Math.ceil((from - to) / loopLength));
  }
  if (last - first >= MAX_CROSSED) {
    throw rangeError('to', `at most ${MAX_CROSSED} frames after from`, to);
  }
  const frames: number[] = [];
  for (let frame = first; frame <= last; frame++) {
    frames.push(loopLength === undefined ? frame : frame % loopLength);
  }
  return frames;
}
