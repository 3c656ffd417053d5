import { checkBoolean, checkInteger, checkNumber, checkOptions } from '../base/check';
import { stateError } from '../base/errors';
import { type ExactRate, parseFiniteRate, parseRate, type Rate } from '../schedule/rate';
import { checkDelta } from '../schedule/time';
import { DEFAULT_JITTER_MS, TickAccount } from './tick-account';

export interface FixedTimestepOptions {
  /** Logic ticks per second. The default is 30. */
  tickRate?: Rate | undefined;
  /**
   * The most time that is made up for after a stall. The rest is dropped. The default is 250, and
   * at least five steps. With a `maxTicksPerFrame`, the default is no limit.
   */
  maxCatchUpMs?: number | undefined;
  /** The most ticks that one frame may run. `Infinity` runs every tick, however late. */
  maxTicksPerFrame?: number | undefined;
  /** The rate for which animations were authored. The default is the current `tickRate`. */
  baseRate?: Rate | undefined;
  /**
   * How much noise the deltas may have. A tick may come this much early or late, so that noise does
   * not give one frame two ticks and the next none. The default is 2.
   */
  jitterMs?: number | undefined;
  /** Simulated time per unit of real time, from 0 to 1000. The default is 1. */
  timeScale?: number | undefined;
}

export interface FrameStepOptions {
  /** Gives the usual step even while `frozen`. */
  ignoreFrozen?: boolean | undefined;
  /** Gives the usual step even while `halted`. */
  ignoreHalted?: boolean | undefined;
}

const KEYS = [
  'tickRate',
  'maxCatchUpMs',
  'maxTicksPerFrame',
  'baseRate',
  'jitterMs',
  'timeScale',
] as const;
const MAX_TIME_SCALE = 1000;
const STEP_KEYS = ['ignoreFrozen', 'ignoreHalted'] as const;

/** @internal */
export function conflictError(name: string, other: string): Error {
  return stateError(`${name} cannot be combined with ${other}`);
}

/**
 * Turns frames of any length into logic ticks of one length. Give each frame's delta to
 * `advance()`, run the ticks that it returns, and draw at `alpha`. It reads no clock.
 */
export class FixedTimestep {
  /** @internal */
  readonly account: TickAccount;
  readonly #baseRate: ExactRate | undefined;
  #frozen = false;

  constructor(options?: FixedTimestepOptions);
  /** @internal */
  constructor(options: FixedTimestepOptions, Account: typeof TickAccount);
  constructor(options: FixedTimestepOptions = {}, Account = TickAccount) {
    const { tickRate = 30, maxCatchUpMs, maxTicksPerFrame, baseRate } = checkOptions(options, KEYS);
    const { jitterMs = DEFAULT_JITTER_MS, timeScale = 1 } = options;
    if (maxCatchUpMs !== undefined) checkNumber('maxCatchUpMs', maxCatchUpMs, 0, Infinity);
    if (maxTicksPerFrame !== undefined)
      checkInteger('maxTicksPerFrame', maxTicksPerFrame, 1, Infinity);
    this.account = new Account(
      parseFiniteRate('tickRate', tickRate),
      maxTicksPerFrame ?? Infinity,
      maxCatchUpMs ?? (maxTicksPerFrame === undefined ? undefined : Infinity),
      checkNumber('jitterMs', jitterMs, 0),
    );
    this.#baseRate = baseRate === undefined ? undefined : parseFiniteRate('baseRate', baseRate);
    this.timeScale = timeScale;
    // This keeps the account out of users' logs and JSON. A private field with a getter would too,
    // but would cost every frame a call.
    Object.defineProperty(this, 'account', { enumerable: false });
  }

  get [Symbol.toStringTag](): string {
    return 'FixedTimestep';
  }

  /** Ticks per second. Assigning it keeps `alpha`. */
  get tickRate(): number {
    return this.account.rate.fps;
  }

  set tickRate(rate: Rate) {
    this.account.change({ rate: parseFiniteRate('tickRate', rate) });
  }

  /** 0.5 is slow motion, and 2 is double speed. Ticks come more or less often, at one `stepMs`. */
  get timeScale(): number {
    return this.account.timeScale;
  }

  set timeScale(scale: number) {
    checkNumber('timeScale', scale, 0, MAX_TIME_SCALE);
    const { tiedTo } = this.account;
    if (tiedTo && scale !== 1) throw conflictError('timeScale', tiedTo);
    this.account.change({ timeScale: scale });
  }

  /** `tickRate` times `timeScale`, or 0 while frozen or halted. */
  get effectiveTickRate(): number {
    return this.#frozen || this.account.halted ? 0 : this.account.rate.fps * this.account.timeScale;
  }

  /** The length of a tick. */
  get stepMs(): number {
    return this.account.rate.periodMs;
  }

  /** Where to draw between the state before the last tick (0) and the state after it (1). */
  get alpha(): number {
    return Math.min(1, Math.max(0, this.account.owed));
  }

  /** Time given up beyond `maxCatchUpMs` or `maxTicksPerFrame`, in ticks and parts of one. */
  get droppedTicks(): number {
    return this.account.dropped;
  }

  /** Set it for a cutscene: ticks still run, but `frameStepMs()` is 0. */
  get frozen(): boolean {
    return this.#frozen;
  }

  set frozen(on: boolean) {
    this.#frozen = checkBoolean('frozen', on);
  }

  /** While it is set, no tick runs and no time builds up. Lockstep sets and clears it by itself. */
  get halted(): boolean {
    return this.account.halted;
  }

  set halted(on: boolean) {
    this.account.halted = checkBoolean('halted', on);
  }

  /** Ticks once a frame, however short the frame. A `GameLoop` with no `fps` runs uncapped. */
  get fastForward(): boolean {
    return this.account.fastForward;
  }

  set fastForward(on: boolean) {
    checkBoolean('fastForward', on);
    if (on && this.account.tiedTo === 'origin') throw conflictError('fastForward', 'origin');
    this.account.change({ fastForward: on });
  }

  /** Adds a frame's time, and returns how many ticks to run. */
  advance(deltaMs: number): number {
    return this.account.advance(checkDelta(deltaMs));
  }

  /** For a game whose network decides when to tick: returns 1 if `ready`, else 0. */
  advanceLockstep(deltaMs: number, ready: boolean): 0 | 1 {
    checkBoolean('ready', ready);
    if (this.account.timeScale !== 1) throw conflictError('timeScale', 'lockstep');
    return this.account.advanceLockstep(checkDelta(deltaMs), ready);
  }

  /** How far the last frame moves what is animated outside the logic, such as a camera. */
  frameStepMs(options: FrameStepOptions = {}): number {
    const { ignoreFrozen = false, ignoreHalted = false } = checkOptions(options, STEP_KEYS);
    checkBoolean('ignoreFrozen', ignoreFrozen);
    checkBoolean('ignoreHalted', ignoreHalted);
    if ((this.#frozen && !ignoreFrozen) || (this.account.halted && !ignoreHalted)) return 0;
    const steps = Math.min(1, this.account.lastDeltaMs / this.stepMs) * this.account.timeScale;
    return steps * (this.#baseRate ?? this.account.rate).periodMs;
  }

  /** `fps`, raised if need be to the lowest render rate that does not slow the simulation. */
  floorRenderFps(fps: Rate): number {
    return Math.max(parseRate('fps', fps).fps, this.account.renderFloor().fps);
  }
}
