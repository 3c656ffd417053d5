import { checkBoolean, checkInteger, checkNumber, checkOptions } from '../core/check';
import { stateError } from '../core/errors';
import { type ExactRate, parseFiniteRate, parseRate, type Rate } from '../core/rate';
import { checkDelta, ROUNDING_MS, wholePeriods } from './time';

export interface FixedTimestepOptions {
  /** Logic ticks per second. The default is 30. */
  tickRate?: Rate | undefined;
  /** The most ticks that one frame may run. The default is 5. */
  maxTicksPerFrame?: number | undefined;
  /** The rate for which animations were authored. The default is the current `tickRate`. */
  baseRate?: Rate | undefined;
  /** The noise that deltas may have. It then causes no double or empty frame. The default is 0. */
  jitterMs?: number | undefined;
  /** Simulated time per unit of real time, from 0 to 1000. The default is 1. */
  timeScale?: number | undefined;
}

export interface FrameStepOptions {
  ignoreFrozen?: boolean | undefined;
  ignoreHalted?: boolean | undefined;
}

const KEYS = ['tickRate', 'maxTicksPerFrame', 'baseRate', 'jitterMs', 'timeScale'] as const;
const MAX_TIME_SCALE = 1000;
const STEP_KEYS = ['ignoreFrozen', 'ignoreHalted'] as const;

/** @internal */
export function conflictError(name: string, other: string): Error {
  return stateError(`${name} cannot be combined with ${other}`);
}

/** Turns frames of any length into logic ticks of one length. It reads no clock. */
export class FixedTimestep {
  /** @internal Called after each assignment to `tickRate`. */
  onTickRate: ((rate: Rate) => void) | undefined;
  /** @internal Called after each assignment to `timeScale`. */
  onTimeScale: (() => void) | undefined;
  /** @internal What decides when ticks are due, if the deltas do not. */
  tiedTo: 'origin' | 'lockstep' | undefined;

  readonly #maxTicksPerFrame: number;
  readonly #baseRate: ExactRate | undefined;
  readonly #jitterMs: number;
  #rate: ExactRate;
  #timeScale = 1;
  /** Time not yet simulated. It is kept in steps, so that a new rate keeps `alpha`. */
  #owed = 0;
  /** Steps since the last frame that ticked. */
  #sinceTick = 0;
  #dropped = 0;
  #lastDeltaMs = 0;
  #frozen = false;
  #halted = false;
  #fastForward = false;

  constructor(options: FixedTimestepOptions = {}) {
    const { tickRate = 30, maxTicksPerFrame = 5, baseRate } = checkOptions(options, KEYS);
    const { jitterMs = 0, timeScale = 1 } = options;
    this.#rate = parseFiniteRate('tickRate', tickRate);
    this.#maxTicksPerFrame = checkInteger('maxTicksPerFrame', maxTicksPerFrame, 1, Infinity);
    this.#baseRate = baseRate === undefined ? undefined : parseFiniteRate('baseRate', baseRate);
    this.#jitterMs = checkNumber('jitterMs', jitterMs, 0);
    this.timeScale = timeScale;
  }

  get [Symbol.toStringTag](): string {
    return 'FixedTimestep';
  }

  get tickRate(): number {
    return this.#rate.fps;
  }

  set tickRate(rate: Rate) {
    this.#rate = parseFiniteRate('tickRate', rate);
    this.onTickRate?.(rate);
  }

  /** 0.5 is slow motion, and 2 is double speed. Ticks come more or less often, at one `stepMs`. */
  get timeScale(): number {
    return this.#timeScale;
  }

  set timeScale(scale: number) {
    checkNumber('timeScale', scale, 0, MAX_TIME_SCALE);
    if (this.tiedTo && scale !== 1) throw conflictError('timeScale', this.tiedTo);
    this.#timeScale = scale;
    this.onTimeScale?.();
  }

  /** `tickRate` times `timeScale`, or 0 while frozen or halted. */
  get effectiveTickRate(): number {
    return this.#frozen || this.#halted ? 0 : this.#rate.fps * this.#timeScale;
  }

  /** The length of a tick. */
  get stepMs(): number {
    return this.#rate.periodMs;
  }

  /** Where to draw between the state before the last tick (0) and the state after it (1). */
  get alpha(): number {
    return Math.min(1, Math.max(0, this.#owed));
  }

  /** Time given up because it did not fit in `maxTicksPerFrame`, in ticks and parts of one. */
  get droppedTicks(): number {
    return this.#dropped;
  }

  /** A cutscene: ticks run, but `frameStepMs()` is 0. */
  get frozen(): boolean {
    return this.#frozen;
  }

  set frozen(on: boolean) {
    this.#frozen = checkBoolean('frozen', on);
  }

  /** Stops ticks and the accumulator. Lockstep sets and clears it by itself. */
  get halted(): boolean {
    return this.#halted;
  }

  set halted(on: boolean) {
    this.#halted = checkBoolean('halted', on);
  }

  /** Ticks once a frame, however short the frame. */
  get fastForward(): boolean {
    return this.#fastForward;
  }

  set fastForward(on: boolean) {
    checkBoolean('fastForward', on);
    if (on && this.tiedTo === 'origin') throw conflictError('fastForward', 'origin');
    this.#fastForward = on;
  }

  /** Adds a frame's time, and returns how many ticks to run. */
  advance(deltaMs: number): number {
    this.#lastDeltaMs = checkDelta(deltaMs);
    if (this.#halted) return 0;
    if (this.#fastForward) return 1;

    const { periodMs } = this.#rate;
    const steps = (this.#lastDeltaMs * this.#timeScale) / periodMs;
    const owed = this.#owed + steps;
    const due = wholePeriods(owed, periodMs);
    const wanted = this.#jitterMs > 0 ? this.#evenTicks(owed, steps) : due;
    const ticks = Math.min(wanted, this.#maxTicksPerFrame);
    this.#owed = owed - ticks;
    this.#sinceTick = ticks > 0 ? 0 : this.#sinceTick + steps;
    if (wanted > ticks && due > ticks) {
      // One step stays owed, so that a long frame can be made up for by a short one.
      const part = owed - due;
      this.#dropped += due - ticks - 1 + (part * periodMs > ROUNDING_MS ? part : 0);
      this.#owed = 1;
    }
    return ticks;
  }

  /** For a game whose network decides when to tick: returns 1 if `ready`, else 0. */
  advanceLockstep(deltaMs: number, ready: boolean): 0 | 1 {
    checkBoolean('ready', ready);
    if (this.#timeScale !== 1) throw conflictError('timeScale', 'lockstep');
    this.#lastDeltaMs = checkDelta(deltaMs);
    if (ready) {
      this.#owed = Math.max(0, this.#owed - 1);
      this.#halted = false;
      return 1;
    }
    if (wholePeriods(this.#owed, this.stepMs) > 0) this.#halted = true;
    // Past one step, the renderer would draw a state that nobody has simulated.
    if (!this.#halted) this.#owed = Math.min(1, this.#owed + this.#lastDeltaMs / this.stepMs);
    return 0;
  }

  /** How far the last frame moves what is animated outside the logic, such as a camera. */
  frameStepMs(options: FrameStepOptions = {}): number {
    const { ignoreFrozen = false, ignoreHalted = false } = checkOptions(options, STEP_KEYS);
    checkBoolean('ignoreFrozen', ignoreFrozen);
    checkBoolean('ignoreHalted', ignoreHalted);
    if ((this.#frozen && !ignoreFrozen) || (this.#halted && !ignoreHalted)) return 0;
    const steps = Math.min(1, this.#lastDeltaMs / this.stepMs) * this.#timeScale;
    return steps * (this.#baseRate ?? this.#rate).periodMs;
  }

  /** `fps`, raised if need be to the lowest render rate that does not slow the simulation. */
  floorRenderFps(fps: Rate): number {
    return Math.max(parseRate('fps', fps).fps, this.renderFloor().fps);
  }

  /** @internal */
  get rate(): ExactRate {
    return this.#rate;
  }

  /** @internal Like `advance`, for a caller that knows the ticks that are due, and the time left over. */
  advanceBy(deltaMs: number, due: number, leftMs: number): number {
    this.#lastDeltaMs = checkDelta(deltaMs);
    if (this.#halted) return 0;
    const ticks = Math.min(due, this.#maxTicksPerFrame);
    this.#dropped += due - ticks;
    this.#owed = leftMs / this.stepMs;
    return ticks;
  }

  /** @internal The render rate at which every frame runs `ticks` ticks. */
  renderFloor(ticks = this.#maxTicksPerFrame): ExactRate {
    const { fps, periodMs, frames, spanMs } = this.#rate;
    const steps = ticks / this.#timeScale;
    return { fps: fps / steps, periodMs: periodMs * steps, frames, spanMs: spanMs * steps };
  }

  /** @internal Counts ticks that were handed out but not run. */
  dropTicks(ticks: number): void {
    this.#dropped += ticks;
  }

  /** @internal Gives up the whole step that `advance` left owed, if it left one. */
  dropDebt(): void {
    const debt = wholePeriods(this.#owed, this.stepMs);
    this.#owed -= debt;
    this.#dropped += debt;
  }

  /**
   * Of the tick counts that noise leaves open, the one that keeps ticks evenly spaced. A tick can
   * so come up to `jitterMs` early or late, and the difference stays in the time that is owed.
   */
  #evenTicks(owed: number, steps: number): number {
    const { periodMs } = this.#rate;
    const noise = Math.min(0.5, (this.#jitterMs * this.#timeScale) / periodMs);
    // A short frame ticks if it ends nearer to a step after the last tick than the next one will.
    const even = Math.round(steps) > 1 ? Math.round(steps) : +(this.#sinceTick + 1.5 * steps >= 1);
    const fewest = wholePeriods(owed - noise, periodMs);
    return Math.max(fewest, Math.min(even, wholePeriods(owed + noise, periodMs)));
  }
}
