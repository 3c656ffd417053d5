import { host } from '../host';
import type { Clock } from '../wait/clock';
import { isRealClock } from './real-clock';

/** No process runs for the 30 years that `now()` would take to get here. */
const EPOCH_SCALE_MS = 1e12;
let warned = false;

/** Warns, once, of a wait on the real clock for what can only be a `Date.now()` time. Returns `time`. */
export function warnOfEpochTime(time: number, clock: Clock): number {
  if (time <= EPOCH_SCALE_MS || warned || !isRealClock(clock)) return time;
  warned = true;
  host.warn(
    `frame-pacer was asked to wait until ${time}, which looks like a Date.now() time and is ` +
      'decades away. Its times are those of now(): pass now() + (time - Date.now()).',
    'FRAME_PACER_EPOCH_TIME',
  );
  return time;
}
