import { checkInteger, checkOptionalFunction, checkOptions } from '../base/check';
import { rangeError, stateError, typeError } from '../base/errors';
import type { Clock, SpinMs } from '../wait/clock';
import { resolveWait, type SleepSyncOptions } from '../wait/sleep';
import { type Timeline, Wait } from '../wait/timeline';

/**
 * A preset for the rate, the sync interval and the look-back. Mode 2 is 60 fps, and the others 30.
 */
export type FlipMode = 0 | 1 | 2 | 3 | 4;

export interface CatchUpPacerOptions extends SleepSyncOptions {
  /** The preset to start in. The default is 4: 30 fps, with no catching up. */
  mode?: FlipMode | undefined;
  /** How many past frames a catch-up may span, up to 32. The default is the mode's. */
  lookBack?: number | undefined;
  /** Fixes the rate and turns catching up off. `'uncapped'` means 240. */
  targetFps?: 30 | 60 | 'uncapped' | undefined;
  /** Called when a change of mode brings a new rate. */
  onTargetChange?: ((fps: number) => void) | undefined;
}

export interface PacedFrame {
  /** From the end of the last wait to the end of this one. */
  durationMs: number;
  /** Whether the frame went over its budget, so that the next one will be shortened. */
  late: boolean;
  /** The vblanks that the next flip should wait for: 0 after a late frame. */
  syncInterval: number;
  /** The time by which to advance the game. */
  gameDeltaMs: number;
}

interface Pace {
  fps: number;
  syncInterval: number;
  lookBack: number;
}

const MODES = [
  { fps: 30, syncInterval: 2, lookBack: 1 },
  { fps: 30, syncInterval: 2, lookBack: 0 },
  { fps: 60, syncInterval: 1, lookBack: 0 },
  { fps: 30, syncInterval: 1, lookBack: 1 },
  { fps: 30, syncInterval: 1, lookBack: 0 },
] as const;

const RING = 32;
const FPS_FRAMES = 16;
const GAME_STEP_MS = 1000 / 30;
const KEYS = ['mode', 'lookBack', 'targetFps', 'spinMs', 'onTargetChange', 'clock'] as const;

/** The wait for the end of a frame's budget. It is planned again if the clock jumps. */
class BudgetWait extends Wait {
  constructor(
    spinMs: SpinMs,
    readonly timeline: Timeline,
    readonly plan: (now: number) => number,
    readonly done: (time: number) => void,
  ) {
    super(spinMs);
  }

  add(): void {
    const now = this.timeline.now();
    this.timeline.add(this, this.plan(now), now);
  }

  block(): void {
    this.timeline.block(this, this.plan(this.timeline.now()));
  }

  fire(time: number): undefined {
    this.done(time);
  }

  override jumped(): void {
    this.timeline.remove(this);
    this.add();
  }
}

/**
 * A frame limiter for ports of console games, which reproduces the console's pacing: after a late
 * frame, it shortens the next ones to win the time back.
 */
export class CatchUpPacer {
  readonly #clock: Clock;
  readonly #timeline: Timeline;
  readonly #spinMs: SpinMs;
  readonly #lookBack: number | undefined;
  readonly #target: Pace | undefined;
  readonly #onTargetChange: ((fps: number) => void) | undefined;
  /** The durations of the latest frames. It and `#marks` are rings, which `#at` indexes by age. */
  readonly #durations = new Float64Array(RING);
  /** 1 for a frame that followed a late one. */
  readonly #marks = new Uint8Array(RING);
  #newest = 0;
  #mode: FlipMode;
  #requestedMode: FlipMode;
  #lastEnd: number;
  #jumpsSeen: number;
  #wasLate = false;
  /** Each `reset()` lets one frame pass without a wait. These count the calls, and those served. */
  #resets = 0;
  #resetsServed = 0;
  /** Whether a frame is being paced: in its wait, or in `onTargetChange` before that. */
  #pacing = false;

  constructor(options: CatchUpPacerOptions = {}) {
    const { mode = 4, lookBack, targetFps, onTargetChange } = checkOptions(options, KEYS);
    this.#mode = this.#requestedMode = checkMode(mode);
    if (lookBack !== undefined) this.#lookBack = checkInteger('lookBack', lookBack, 0, RING);
    if (targetFps !== undefined) this.#target = readTarget(targetFps);
    this.#onTargetChange = checkOptionalFunction('onTargetChange', onTargetChange);
    const { clock, timeline, spinMs } = resolveWait(options);
    this.#clock = clock;
    this.#timeline = timeline;
    this.#spinMs = spinMs;
    this.#jumpsSeen = timeline.jumps;
    this.#clearHistory();
    this.#lastEnd = clock.now();
  }

  get [Symbol.toStringTag](): string {
    return 'CatchUpPacer';
  }

  /** The mode in force. */
  get mode(): FlipMode {
    return this.#mode;
  }

  /** The rate over the last 16 frames. */
  get fps(): number {
    let sumMs = 0;
    for (let age = 0; age < FPS_FRAMES; age++) sumMs += this.#durations[this.#at(age)] as number;
    return (1000 * FPS_FRAMES) / sumMs;
  }

  /** Applies at the start of the next frame. With `targetFps`, it does nothing. */
  requestMode(mode: FlipMode): void {
    checkMode(mode);
    if (!this.#target) this.#requestedMode = mode;
  }

  /** Lets one frame pass without a wait, and forgets the history. Call it after a load. */
  reset(): void {
    this.#resets += 1;
    this.#clearHistory();
  }

  /** Call it at the start of each frame: it blocks until the last one has had its budget. */
  paceSync(): PacedFrame {
    let frame: PacedFrame | undefined;
    const keep = (paced: PacedFrame): void => {
      frame = paced;
    };
    this.#timeline.checkBlocking?.();
    this.#beginWait(keep).block();
    return frame as PacedFrame;
  }

  /** Like `paceSync`, but the event loop stays free. */
  pace(): Promise<PacedFrame> {
    return new Promise((resolve) => {
      this.#beginWait(resolve).add();
      this.#pacing = true;
    });
  }

  get #pace(): Pace {
    return this.#target ?? MODES[this.#mode];
  }

  get #window(): number {
    return this.#target ? 0 : (this.#lookBack ?? this.#pace.lookBack);
  }

  #beginWait(receive: (frame: PacedFrame) => void): BudgetWait {
    this.#beginFrame();
    const resets = this.#resets;
    const done = (time: number): void => {
      this.#pacing = false;
      receive(this.#endFrame(time, resets));
    };
    return new BudgetWait(this.#spinMs, this.#timeline, this.#deadline, done);
  }

  #beginFrame(): void {
    if (this.#pacing) throw stateError('The last pace() or paceSync() is still pending');
    this.#clock.checkSpin?.(this.#spinMs);
    const { fps } = this.#pace;
    this.#mode = this.#requestedMode;
    if (this.#pace.fps === fps) return;
    this.#pacing = true;
    try {
      this.#onTargetChange?.(this.#pace.fps);
    } finally {
      this.#pacing = false;
    }
  }

  readonly #deadline = (now: number): number => {
    // No time can be measured across a jump of the clock, so the frame begins again.
    if (this.#jumpsSeen !== this.#timeline.jumps) this.#lastEnd = now;
    this.#jumpsSeen = this.#timeline.jumps;
    if (this.#resets > this.#resetsServed) return this.#lastEnd;
    const intervalMs = 1000 / this.#pace.fps;
    if (!this.#wasLate) return this.#lastEnd + intervalMs;
    const budgetMs = this.#allowanceMs(this.#runLength());
    return this.#lastEnd + Math.min(intervalMs, Math.max(intervalMs / 3, budgetMs));
  };

  /**
   * `resets` is the count when the wait began. A `reset()` since then applies to the next frame.
   */
  #endFrame(now: number, resets: number): PacedFrame {
    const durationMs = now - this.#lastEnd;
    this.#lastEnd = now;
    if (this.#resets > this.#resetsServed) this.#clearHistory();
    else this.#judge(durationMs);
    this.#resetsServed = resets;

    const late = this.#wasLate;
    const { fps, syncInterval } = this.#pace;
    const gameDeltaMs = this.#target
      ? Math.min(GAME_STEP_MS, Math.max(1000 / fps, durationMs))
      : GAME_STEP_MS;
    return { durationMs, late, syncInterval: late ? 0 : syncInterval, gameDeltaMs };
  }

  /** Decides whether the frame is late, and stores it. */
  #judge(durationMs: number): void {
    const run = this.#runLength();
    const fits = durationMs < this.#allowanceMs(run) + 1000 / this.#pace.fps / 100;
    const givesUp = this.#window === 0 || (this.#wasLate && run >= this.#window);
    this.#newest = (this.#newest + 1) % RING;
    this.#durations[this.#newest] = durationMs;
    this.#marks[this.#newest] = Number(this.#wasLate);
    this.#wasLate = !fits && !givesUp;
  }

  /** How many of the latest frames belong to the present catch-up, up to the look-back. */
  #runLength(): number {
    const window = this.#window;
    let run = 0;
    while (run < window) if (!this.#marks[this.#at(run++)]) break;
    return run;
  }

  /** The duration that would make this frame and the `run` before it average one interval. */
  #allowanceMs(run: number): number {
    let leftMs = ((run + 1) * 1000) / this.#pace.fps;
    for (let age = 0; age < run; age++) leftMs -= this.#durations[this.#at(age)] as number;
    return leftMs;
  }

  #at(age: number): number {
    return (this.#newest + RING - age) % RING;
  }

  #clearHistory(): void {
    this.#durations.fill(1000 / this.#pace.fps);
    this.#marks.fill(0);
    this.#wasLate = false;
  }
}

function checkMode(mode: unknown): FlipMode {
  return checkInteger('mode', mode, 0, MODES.length - 1) as FlipMode;
}

function readTarget(targetFps: unknown): Pace {
  if (targetFps === 30 || targetFps === 60 || targetFps === 'uncapped') {
    return { fps: targetFps === 'uncapped' ? 240 : targetFps, syncInterval: 1, lookBack: 0 };
  }
  const fail = ['number', 'string'].includes(typeof targetFps) ? rangeError : typeError;
  throw fail('targetFps', '30, 60 or "uncapped"', targetFps);
}
