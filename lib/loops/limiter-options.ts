import {
  checkBoolean,
  checkChoice,
  checkNumber,
  checkOptionalFunction,
  checkOptions,
  checkOrigin,
  checkSignal,
} from '../base/check';
import { typeError, withCode } from '../base/errors';
import type { Frame } from '../schedule/frame';
import { LATE_POLICIES, type LatePolicy } from '../schedule/frame-schedule';
import { type ExactRate, parsePeriod, parseRate, type Rate } from '../schedule/rate';
import { checkWindow } from '../stats/frame-log';
import { resolveWait, type SleepSyncOptions } from '../wait/sleep';

/** A returned promise is awaited before the next frame. */
export type FrameCallback = (frame: Frame) => unknown;

export interface FrameLimiterOptions extends SleepSyncOptions {
  /** Frames per second, or `Infinity` for no limit. Give exactly one of `fps` and `periodMs`. */
  fps?: Rate | undefined;
  /** The time from one frame to the next. Give exactly one of `fps` and `periodMs`. */
  periodMs?: number | undefined;
  /**
   * What to do about the frames that a stall has missed. `'skip'`, the default, leaves them out.
   * `'catch-up'` runs them back to back. `'re-anchor'` starts the schedule afresh from the late
   * frame.
   */
  whenLate?: LatePolicy | undefined;
  /**
   * With `'catch-up'`, missed frames older than this are skipped. The default is 250, or two
   * periods if that is longer.
   */
  maxCatchUpMs?: number | undefined;
  /** Runs the first frame at once, as slot 0, instead of after one period. */
  immediate?: boolean | undefined;
  /** Frames kept for percentiles. The default is 4096, or fewer among hundreds of loops. */
  statsWindow?: number | undefined;
  /** A time on the clock, past or future. Frames are due a whole number of periods from it. */
  origin?: number | undefined;
  /** Starts each frame this long before its deadline, up to a period. `'auto'` learns how long. */
  leadMs?: number | 'auto' | undefined;
  /** With `leadMs: 'auto'`, the share of frames that may overrun. The default is 0.01. */
  missRate?: number | undefined;
  /** Names the loop in diagnostics and recordings. */
  name?: string | undefined;
  /** Stops the limiter. */
  signal?: AbortSignal | undefined;
  /** Receives what the callback throws. Without it, the limiter stops and the error is uncaught. */
  onError?: ((error: unknown, frame: Frame) => void) | undefined;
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
  'leadMs',
  'missRate',
  'name',
  'signal',
  'onError',
  'clock',
] as const;

/** @internal */
export type LimiterSettings = ReturnType<typeof readLimiterOptions>;

/** @internal */
export function readLimiterOptions(options: FrameLimiterOptions) {
  const {
    whenLate = 'skip',
    maxCatchUpMs,
    name,
    immediate = false,
    origin,
    statsWindow,
    onError,
  } = checkOptions(options, KEYS);
  if (name !== undefined && typeof name !== 'string') throw typeError('name', 'a string', name);
  return {
    name,
    rate: readRate(options),
    whenLate: checkChoice('whenLate', whenLate, LATE_POLICIES),
    maxCatchUpMs:
      maxCatchUpMs === undefined
        ? undefined
        : checkNumber('maxCatchUpMs', maxCatchUpMs, 0, Infinity),
    immediate: checkBoolean('immediate', immediate),
    statsWindow: statsWindow === undefined ? undefined : checkWindow('statsWindow', statsWindow),
    origin: origin === undefined ? undefined : checkOrigin(origin),
    signal: checkSignal(options.signal),
    onError: checkOptionalFunction('onError', onError),
    ...readLead(options),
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

function readLead({ leadMs = 0, missRate = 0.01 }: FrameLimiterOptions) {
  if (leadMs !== 'auto') {
    if (typeof leadMs === 'string') throw typeError('leadMs', '"auto" or a number', leadMs);
    checkNumber('leadMs', leadMs, 0);
  }
  return { leadMs, missRate: checkNumber('missRate', missRate, 0.0001, 0.5) };
}
