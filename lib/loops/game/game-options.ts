import { checkFunction, checkOptionalFunction, checkOptions } from '../../base/check';
import type { Frame } from '../../schedule/frame';
import type { Rate } from '../../schedule/rate';
import type { AnimationFrameSource } from '../../timing/animation-source';
import type { DisplayPacer } from '../../timing/display-pacer';
import { conflictError, type FixedTimestepOptions } from '../../timing/fixed-timestep';
import { checkReachable } from '../../wait/real-clock';
import type { FrameLimiterOptions } from '../limiter-options';
import { checkDisplay, type Present } from './display-sync';

export interface GameLoopOptions
  extends Omit<FixedTimestepOptions, 'jitterMs'>,
    Pick<
      FrameLimiterOptions,
      'leadMs' | 'missRate' | 'name' | 'spinMs' | 'statsWindow' | 'signal' | 'onError' | 'clock'
    > {
  /** The render rate. The default is `tickRate`, or the rate of the `source` or `display`. */
  fps?: Rate | undefined;
  /** Runs one logic tick. Ticks count from 1. A returned promise is awaited. */
  update: (stepMs: number, tick: number) => unknown;
  /**
   * Draws, after the frame's ticks. `alpha`, from 0 to 1, is where to draw between the states
   * before and after the last tick. `present` comes with `display`. A returned promise is awaited.
   */
  render?: ((alpha: number, frame: Frame, present: Present | undefined) => unknown) | undefined;
  /**
   * Where to get animation frames, such as `window`. `render` then runs once in each. While there
   * are none, as in a hidden page, ticks go on by timer with no `render`.
   */
  source?: AnimationFrameSource | undefined;
  /**
   * A time on the clock. Tick n is due n steps after it, so loops that share a clock and an origin
   * give each tick the same number.
   */
  origin?: number | undefined;
  /** Turns lockstep on: asked before each tick whether the data for `tick` has arrived. */
  isTickReady?: ((tick: number) => boolean) | undefined;
  /** Paces the frames to a display that reports when it showed each one. */
  display?: DisplayPacer | undefined;
}

const KEYS = [
  'fps',
  'tickRate',
  'maxCatchUpMs',
  'maxTicksPerFrame',
  'baseRate',
  'timeScale',
  'origin',
  'update',
  'render',
  'isTickReady',
  'source',
  'display',
  'leadMs',
  'missRate',
  'name',
  'onError',
  'spinMs',
  'statsWindow',
  'signal',
  'clock',
] as const;

/** @internal Checks the options that neither `FrameLimiter` nor `FixedTimestep` checks. */
export function checkGameOptions(options: GameLoopOptions): GameLoopOptions {
  const { display, source, origin, isTickReady, leadMs, clock } = checkOptions(options, KEYS);
  checkFunction('update', options.update);
  checkOptionalFunction('render', options.render);
  checkOptionalFunction('isTickReady', isTickReady);
  checkOptionalFunction('onError', options.onError);
  if (display !== undefined) checkDisplay(display);
  if (origin !== undefined) checkReachable('origin', origin, clock);
  // A lead starts each frame as late as it can. The frame then never has time to spare, so a
  // display's rate could never recover.
  if (display && leadMs) throw conflictError('leadMs', 'display');
  if (source && (display || leadMs)) throw conflictError('source', display ? 'display' : 'leadMs');
  if (origin !== undefined && isTickReady) throw conflictError('origin', 'lockstep');
  return options;
}
