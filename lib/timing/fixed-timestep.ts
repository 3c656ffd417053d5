import { checkBoolean, checkInteger, checkOptions } from '../core/check';
import { type ExactRate, parseFiniteRate, parseRate, type Rate } from '../core/rate';
import { checkDelta, ROUNDING_MS, wholePeriods } from './time';

export interface FixedTimestepOptions {
  /** Logic ticks per second. The default is 30. */
  tickRate?: Rate;
  /** The most ticks that one frame may run. The default is 5. */
  maxTicksPerFrame?: number;
  /** The rate for which animations were authored. The default is the current `tickRate`. */
  baseRate?: Rate;
}

export interface FrameStepOptions {
  ignoreFrozen?: boolean;
  ignoreHalted?: boolean;
}

const STEP_KEYS = ['ignoreFrozen', 'ignoreHalted'] as const;

/** Turns frames of any length into logic ticks of one length. It reads no clock. */
export class FixedTimestep {
  /** @internal Called after each assignment to `tickRate`. */
  onTickRate: ((rate: Rate) => void) | undefined;

  readonly #maxTicksPerFrame: number;
  readonly #baseRate: ExactRate | undefined;
  #rate: ExactRate;
  /** Time not yet simulated. It is kept in steps, so that a new rate keeps `alpha`. */
  #owed = 0;
  #dropped = 0;
  #lastDeltaMs = 0;
  #frozen = false;
  #halted = false;
  #fastForward = false;

  constructor(options: FixedTimestepOptions = {}) {
    const known = ['tickRate', 'maxTicksPerFrame', 'baseRate'] as const;
    const { tickRate = 30, maxTicksPerFrame = 5, baseRate } = checkOptions(options, known);
    this.#rate = parseFiniteRate('tickRate', tickRate);
    this.#maxTicksPerFrame = checkInteger('maxTicksPerFrame', maxTicksPerFrame, 1, Infinity);
    this.#baseRate = baseRate === undefined ? undefined : parseFiniteRate('baseRate', baseRate);
  }

  get tickRate(): number {
    return this.#rate.fps;
  }

  set tickRate(rate: Rate) {
    this.#rate = parseFiniteRate('tickRate', rate);
    this.onTickRate?.(rate);
  }

  /** `tickRate`, or 0 while frozen or halted. */
  get effectiveTickRate(): number {
    return this.#frozen || this.#halted ? 0 : this.#rate.fps;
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
    this.#fastForward = checkBoolean('fastForward', on);
  }

  /** Adds a frame's time, and returns how many ticks to run. */
  advance(deltaMs: number): number {
    this.#lastDeltaMs = checkDelta(deltaMs);
    if (this.#halted) return 0;
    if (this.#fastForward) return 1;

    const { periodMs } = this.#rate;
    const owed = this.#owed + this.#lastDeltaMs / periodMs;
    const due = wholePeriods(owed, periodMs);
    const ticks = Math.min(due, this.#maxTicksPerFrame);
    this.#owed = owed - ticks;
    if (due > ticks) {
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
    return Math.min(1, this.#lastDeltaMs / this.stepMs) * (this.#baseRate ?? this.#rate).periodMs;
  }

  /** `fps`, raised if need be to the lowest render rate that does not slow the simulation. */
  floorRenderFps(fps: Rate): number {
    return Math.max(parseRate('fps', fps).fps, this.renderFloor().fps);
  }

  /** @internal The render rate at which every frame runs `ticks` ticks. */
  renderFloor(ticks = this.#maxTicksPerFrame): ExactRate {
    const { fps, periodMs, frames, spanMs } = this.#rate;
    return { fps: fps / ticks, periodMs: periodMs * ticks, frames, spanMs: spanMs * ticks };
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
}
