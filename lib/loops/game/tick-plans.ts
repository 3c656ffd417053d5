// The three ways in which a `GameLoop` decides how many ticks a frame has: by the time that has
// passed, by the time on its clock, or by what the network has delivered.

import type { Frame } from '../../schedule/frame';
import { wholePeriods } from '../../schedule/time';
import type { FrameLimiter } from '../frame-limiter';
import type { FrameLoop } from '../frame-loop';
import type { GameAccount } from './game-account';
import { TickGrid } from './tick-grid';

export interface TickPlan {
  /** The number of the frame's last tick, where ticks are not simply counted. */
  readonly lastTick?: number;
  /**
   * Returns how many ticks `frame` has. `stepMs` is the time that it adds. `resumed` says that a
   * pause, a reset or a jump of the clock came before it. `roundingMs` is how exact its times are.
   */
  advance(frame: Frame, stepMs: number, resumed: boolean, roundingMs: number): number;
  /** Takes back ticks that the frame did not get to, for later frames to run. */
  takeBack(ticks: number): void;
}

/** The usual plan: one tick for each step of time that has passed. */
export class ElapsedTicks implements TickPlan {
  private readonly frames: FrameLoop;

  constructor(
    private readonly account: GameAccount,
    limiter: FrameLimiter,
  ) {
    this.frames = limiter.loop;
  }

  advance({ skipped }: Frame, stepMs: number, _resumed: boolean, roundingMs: number): number {
    const { account } = this;
    const { fps } = this.frames.schedule.rate;
    // The difference of two large times has a rounding error, which could double a tick or leave
    // one out. So a step that is nearly a whole number of periods is taken as exactly that.
    const wholeMs = ((skipped + 1) * 1000) / fps;
    const isWhole = wholeMs > 0 && Math.abs(stepMs - wholeMs) <= roundingMs;
    const deltaMs = isWhole ? wholeMs : stepMs;
    const ticks =
      account.earlier > 0 ? account.advanceAfterChange(deltaMs) : account.advance(deltaMs);
    // A stall beyond the bound leaves one step owed. If frames and ticks have the same rate, that
    // would make a later, punctual frame tick twice, so it is dropped too.
    const inStep = fps === account.rate.fps * account.timeScale;
    if (skipped > 0 && inStep && !account.halted && !account.fastForward) account.dropDebt();
    return ticks;
  }

  takeBack(ticks: number): void {
    this.account.takeBack(ticks);
  }
}

/** The plan with an `origin`: a tick's number follows from the time on the clock. */
export class OriginTicks implements TickPlan {
  lastTick = 0;
  private readonly grid: TickGrid;
  private readonly frames: FrameLoop;
  /** Ticks up to `lastTick` that have not run. */
  private behind = 0;
  /**
   * How far the last frame moved the schedule back, in steps. `account.earlier` mistakes that for
   * time that has passed, so it is taken off again.
   */
  private shifted = 0;

  /**
   * With `keepsPhase`, it keeps the frames in phase with the origin. A display does that otherwise.
   */
  constructor(
    private readonly account: GameAccount,
    private readonly limiter: FrameLimiter,
    origin: number,
    private readonly keepsPhase: boolean,
    private readonly time: { readonly countedMs: number },
  ) {
    this.grid = new TickGrid(account.rate, origin);
    this.frames = limiter.loop;
  }

  advance({ deadline, count }: Frame, stepMs: number, resumed: boolean): number {
    const { account, grid } = this;
    // If the rate changed while this frame was overdue, the old rate has had the time until then.
    const until = deadline + Math.max(0, this.time.countedMs);
    let due = grid.advance(account.rate, until, stepMs, resumed || count === 1);
    if (this.behind > 0 || account.earlier > 0) due = this.#addOlderTicks(due, resumed);
    this.lastTick = grid.latest;
    const ticks = account.advanceBy(stepMs, due, grid.sinceTickMs);
    // A change of rate or a reset takes the frames out of phase with the origin. We bring them back
    // with one short frame, since a long one could have more ticks than the bound allows.
    const lagMs = this.keepsPhase ? grid.lagMs(this.frames.schedule.rate, deadline) : 0;
    this.shifted = lagMs / account.rate.periodMs;
    if (lagMs > 0) this.limiter.shift(-lagMs);
    return ticks;
  }

  takeBack(ticks: number): void {
    this.behind = ticks;
    this.account.takeBack(ticks);
  }

  /** Adds the ticks that were taken back, and those that fell due before a change of rate. */
  #addOlderTicks(due: number, resumed: boolean): number {
    const { account, behind, lastTick } = this;
    const { latest } = this.grid;
    this.behind = 0;
    // A pause or a halt leaves a gap in the tick numbers. The older ticks would then run under the
    // wrong numbers, so they are dropped.
    if (resumed || account.halted) {
      account.drop(behind);
      return due;
    }
    const older = Math.max(
      behind,
      wholePeriods(account.owed + account.earlier - this.shifted, account.rate.periodMs),
    );
    const unusedNumbers = latest >= lastTick ? latest - lastTick + behind : latest;
    return Math.min(due + older, unusedNumbers);
  }
}

/** A client that is behind runs its ticks at up to this many times their rate. */
const CATCH_UP_SPEED = 2;
/** This much of a tick is carried over, so that a slightly short frame still gets its two ticks. */
const SPARE_ALLOWANCE = 0.1;
/** How much faster a host's clock may run than the client's, without leaving the client behind. */
const HOST_DRIFT = 0.001;

/**
 * The plan for lockstep. A tick runs once its data is ready and its time has come. If the loop has
 * been waiting for the data, the tick runs as soon as that arrives. Time that passes without a tick
 * stays owed, and is made up for later.
 */
export class LockstepTicks implements TickPlan {
  /** Steps that have passed and have not been run. */
  #owed = 0;
  /** The ticks that `CATCH_UP_SPEED` permits now. */
  #allowance = 0;
  #lastSteps = 0;
  #wasWaiting = false;
  /**
   * It is 0 until the loop first has to wait, so that ticks that are always ready keep their rate.
   */
  #drift = 0;

  /** `isReady` asks about the next tick. */
  constructor(
    private readonly account: GameAccount,
    private readonly isReady: (frame: Frame) => boolean,
  ) {}

  advance(frame: Frame, stepMs: number): number {
    const { account } = this;
    const { periodMs } = account.rate;
    this.#addSteps(stepMs / periodMs + account.takeEarlier());
    const isReady = this.isReady(frame);
    const due = Math.max(wholePeriods(this.#owed, periodMs), Number(this.#wasWaiting));
    const allowed = Math.min(due, wholePeriods(this.#allowance, periodMs), account.mostTicks);
    const ticks = !isReady ? 0 : account.fastForward ? 1 : allowed;
    if (!isReady) this.#drift = HOST_DRIFT;
    if (!isReady || ticks > 0) this.#wasWaiting = !isReady;
    this.#owed = Math.max(0, this.#owed - ticks);
    this.#allowance = Math.max(0, this.#allowance - ticks);
    account.advanceLockstep(stepMs, ticks > 0);
    return ticks;
  }

  takeBack(ticks: number): void {
    this.#owed += ticks;
    this.#allowance += ticks;
  }

  #addSteps(steps: number): void {
    const { account } = this;
    // The allowance is capped by the shorter of the last two frames. So a low frame rate gets
    // several ticks in each frame, but one long frame brings no burst.
    const usualSteps = Math.max(1, Math.min(steps, this.#lastSteps));
    this.#allowance = Math.min(
      this.#allowance + CATCH_UP_SPEED * steps,
      CATCH_UP_SPEED * usualSteps + SPARE_ALLOWANCE,
    );
    this.#lastSteps = steps;
    // The host never drops a tick, so by default there is no limit to what is made up for.
    const mostOwed = 1 + (account.maxCatchUpMs ?? Infinity) / account.rate.periodMs;
    this.#owed += steps * (1 + this.#drift);
    if (wholePeriods(this.#owed - mostOwed, account.rate.periodMs) === 0) return;
    account.drop(this.#owed - mostOwed);
    this.#owed = mostOwed;
  }
}
