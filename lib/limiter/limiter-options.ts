import {
  checkBoolean,
  checkChoice,
  checkNumber,
  checkOptionalFunction,
  checkOptions,
  checkOrigin,
  checkSignal,
} from '../core/check';
import { withCode } from '../core/errors';
import type { Frame } from '../core/frame';
import { checkWindow } from '../core/frame-log';
import { LATE_POLICIES, type LatePolicy } from '../core/frame-schedule';
import { type ExactRate, parsePeriod, parseRate, type Rate } from '../core/rate';
import { resolveWait, type SleepOptions } from './sleep';

export interface FrameLimiterOptions extends SleepOptions {
  /** Give exactly one of `fps` and `periodMs`. */
  fps?: Rate;
  periodMs?: number;
  /** The default is `'skip'`. */
  whenLate?: LatePolicy;
  /** With `'catch-up'`, slots older than this are skipped. The default is 250. */
  maxCatchUpMs?: number;
  /** Makes the first frame slot 0, at once. */
  immediate?: boolean;
  /** Frames kept for percentiles. The default is 4096. */
  statsWindow?: number;
  /** Any instant on the grid. It sets only the phase. */
  origin?: number;
  /** Receives what the callback throws. Without it, the limiter stops and the error is uncaught. */
  onError?: (error: unknown, frame: Frame) => void;
}

const KEYS = [
  'fps',
  'periodMs',
  'whenLate',
  'maxCatchUpMs',
  'spinMs',
  'immediate',
  'statsWindow',
  'origin',
  'signal',
  'onError',
  'clock',
] as const;

export function readLimiterOptions(options: FrameLimiterOptions) {
  const {
    whenLate = 'skip',
    maxCatchUpMs = 250,
    immediate = false,
    origin,
    onError,
  } = checkOptions(options, KEYS);
  return {
    rate: readRate(options),
    whenLate: checkChoice('whenLate', whenLate, LATE_POLICIES),
    maxCatchUpMs: checkNumber('maxCatchUpMs', maxCatchUpMs, 0, Infinity),
    immediate: checkBoolean('immediate', immediate),
    statsWindow: checkWindow('statsWindow', options.statsWindow),
    origin: origin === undefined ? undefined : checkOrigin(origin),
    signal: checkSignal(options.signal),
    onError: checkOptionalFunction('onError', onError),
    ...resolveWait(options),
  };
}

function readRate({ fps, periodMs }: FrameLimiterOptions): ExactRate {
  if ((fps === undefined) === (periodMs === undefined)) {
    const message = `Give exactly one of fps and periodMs; got ${fps === undefined ? 'neither' : 'both'}`;
    throw withCode(new TypeError(message), 'ERR_INVALID_ARG_TYPE');
  }
  return fps === undefined ? parsePeriod('periodMs', periodMs) : parseRate('fps', fps);
}
