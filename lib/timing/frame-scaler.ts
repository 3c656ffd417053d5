import { checkFunction, checkNumber, checkOptions } from '../base/check';
import { rangeError } from '../base/errors';
import { parseFiniteRate, type Rate } from '../schedule/rate';
import { checkDelta, wholePeriods } from '../schedule/time';

export interface FrameScalerOptions {
  /** The rate for which the per-frame constants were written. The default is 25. */
  referenceFps?: Rate | undefined;
  /** Returns a number from 0 up to 1. The default is `Math.random`. */
  random?: (() => number) | undefined;
}

/** Lets code that was written for one frame rate run at any higher one, at the same speed. */
export class FrameScaler {
  readonly #periodMs: number;
  readonly #random: () => number;
  #factor = 1;
  #wholeFrames = 0;
  #carry = 0;

  constructor(options: FrameScalerOptions = {}) {
    const known = ['referenceFps', 'random'] as const;
    const { referenceFps = 25, random = Math.random } = checkOptions(options, known);
    this.#periodMs = parseFiniteRate('referenceFps', referenceFps).periodMs;
    this.#random = checkFunction('random', random);
  }

  get [Symbol.toStringTag](): string {
    return 'FrameScaler';
  }

  /** The part of a reference frame that this frame is. At most 1, so a slow game takes no leaps. */
  get factor(): number {
    return this.#factor;
  }

  /** Reference frames that the last `update` completed: the step for whole-number counters. */
  get wholeFrames(): number {
    return this.#wholeFrames;
  }

  /** Call it once, at the start of each frame. */
  update(deltaMs: number): void {
    this.#factor = Math.min(1, checkDelta(deltaMs) / this.#periodMs);
    this.#carry += this.#factor;
    this.#wholeFrames = Math.min(1, wholePeriods(this.#carry, this.#periodMs));
    this.#carry -= this.#wholeFrames;
  }

  /** For a value that is added each frame: `x += scale(speed)`. */
  scale(value: number): number {
    return checkNumber('value', value) * this.#factor;
  }

  /** For a value that multiplies each frame: `speed *= decay(0.8)`. */
  decay(multiplier: number): number {
    return checkNumber('multiplier', multiplier, 0) ** this.#factor;
  }

  /** For closing a share of a gap each frame: `x += (target - x) * ease(0.1)`. */
  ease(share: number): number {
    return 1 - (1 - checkNumber('share', share, 0, 1)) ** this.#factor;
  }

  /** True once in `frames` reference frames, on average. */
  chance(frames: number): boolean {
    if (checkNumber('frames', frames, 0, Infinity) === 0) throw rangeError('frames', 'over 0', 0);
    return this.#random() < this.#factor / frames;
  }
}
