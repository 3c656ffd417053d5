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
  /** Draws, after the frame's ticks. `present` comes with `display`. A promise is awaited. */
  render?: ((alpha: number, frame: Frame, present: Present | undefined) => unknown) | undefined;
  /** Renders in the animation frames of this, such as `window`. While it gives none, ticks go on. */
  source?: AnimationFrameSource | undefined;
  /** Makes tick n due at `origin` + n steps, so that loops on one time number their ticks alike. */
  origin?: number | undefined;
  /** Turns lockstep on: asked before each tick whether the data for `tick` has arrived. */
  isTickReady?: ((tick: number) => boolean) | undefined;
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

/** @internal Checks what the loop's two parts do not check themselves. */
export function checkGameOptions(options: GameLoopOptions): GameLoopOptions {
  const { display, source, origin, isTickReady, leadMs, clock } = checkOptions(options, KEYS);
  checkFunction('update', options.update);
  checkOptionalFunction('render', options.render);
  checkOptionalFunction('isTickReady', isTickReady);
  checkOptionalFunction('onError', options.onError);
  if (display !== undefined) checkDisplay(display);
  if (origin !== undefined) checkReachable('origin', origin, clock);
  // A frame that starts late never has the time to spare that lets a display's rate recover.
  if (display && leadMs) throw conflictError('leadMs', 'display');
  if (source && (display || leadMs)) throw conflictError('source', display ? 'display' : 'leadMs');
  if (origin !== undefined && isTickReady) throw conflictError('origin', 'lockstep');
  return options;
}
