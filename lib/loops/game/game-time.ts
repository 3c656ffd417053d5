import { UNCAPPED } from '../../schedule/rate';
import { ROUNDING_MS } from '../../schedule/time';
import type { FrameLimiter } from '../frame-limiter';
import type { FrameLoop } from '../frame-loop';
import type { GameAccount, RateWatcher } from './game-account';
import type { GameLoopOptions } from './game-options';
import type { SourceTimeline } from './source-timeline';

/**
 * The floor of a lockstep game with a `source`, in ticks per frame. The source's timer steps in
 * after half of the floor's period, so at 3 it stays idle while animation frames come once in each
 * tick.
 */
const SOURCE_LOCKSTEP_TICKS = 3;

/**
 * Handles a change of `tickRate`, `timeScale` or `fastForward` between two frames. The time up to
 * the change is counted at once, at the old rate, and is then left out of the next frame's step.
 * The frame rate follows the new tick rate.
 */
export class GameTime implements RateWatcher {
  /**
   * Whether the next frame's time must come from `takeStep`. If not, it is the frame's `stepMs`.
   */
  isAdjusted = false;
  /**
   * How much time after the last frame's deadline has already been counted. With a `source` it is
   * negative, because a frame counts only up to the refresh that came just before it.
   */
  countedMs = 0;

  readonly #account: GameAccount;
  readonly #limiter: FrameLimiter;
  readonly #frames: FrameLoop;
  readonly #source: SourceTimeline | undefined;
  readonly #followsTickRate: boolean;
  /**
   * Whether it may move the frames. It may not if a display, an origin or lockstep sets their
   * times.
   */
  readonly #ownsPhase: boolean;
  #breaksSeen = 0;

  constructor(
    account: GameAccount,
    limiter: FrameLimiter,
    source: SourceTimeline | undefined,
    { fps, display }: GameLoopOptions,
  ) {
    this.#account = account;
    this.#limiter = limiter;
    this.#frames = limiter.loop;
    this.#source = source;
    this.#followsTickRate = fps === undefined && !display;
    this.#ownsPhase = !display && !account.tiedTo;
    this.isAdjusted = source !== undefined;
    account.watch(this);
    this.#follow();
  }

  /** Returns the part of a frame's `stepMs` that has not been counted yet. */
  takeStep(stepMs: number): number {
    this.#noticeBreak();
    const before = this.countedMs;
    const until = Math.max(before, stepMs - (this.#source?.lagMs ?? 0));
    this.countedMs = until - stepMs;
    this.isAdjusted = this.countedMs !== 0 || this.#source !== undefined;
    return until - before;
  }

  beforeChange(): void {
    if (!this.#frames.schedule.started) return;
    const playedMs = this.#frames.playedMs();
    this.#noticeBreak();
    // With a lead, the last frame's deadline may still be ahead, and the time up to it is counted.
    const until = Math.max(this.countedMs, playedMs);
    this.#account.addEarlier(until - this.countedMs);
    this.countedMs = until;
    this.isAdjusted = true;
  }

  afterChange(): void {
    const { schedule, paused } = this.#frames;
    const before = schedule.rate;
    this.#follow();
    if (schedule.started && !paused && schedule.rate !== before) this.#meetNextTick();
  }

  #follow(): void {
    const account = this.#account;
    const lockstepTicks = this.#source ? Math.min(SOURCE_LOCKSTEP_TICKS, account.mostTicks) : 1;
    // The floor is the lowest frame rate at which no tick is dropped. Lockstep has a higher
    // one, so that a tick can run soon after its data arrives.
    const floor = account.renderFloor(account.tiedTo === 'lockstep' ? lockstepTicks : undefined);
    const ownRate = account.fastForward ? UNCAPPED : account.rate;
    if (this.#source) this.#source.follow(account, floor);
    else this.#limiter.follow(floor, this.#followsTickRate ? ownRate : undefined);
  }

  /**
   * If frames and ticks have the same rate, moves the frames so that the next one comes just as the
   * next tick is due. Otherwise every tick would run a part of a period late.
   */
  #meetNextTick(): void {
    const { rate, timeScale, owed, earlier, halted } = this.#account;
    const { schedule } = this.#frames;
    if (!this.#ownsPhase || halted || schedule.rate.fps !== rate.fps * timeScale) return;
    const toTickMs = Math.max(0, 1 - owed - earlier) * schedule.rate.periodMs;
    const soonestMs = this.#frames.playedMs() + schedule.leadMs;
    const stepMs = schedule.nextDeadline - schedule.lastDeadline;
    const shiftMs = Math.max(this.countedMs + toTickMs, soonestMs) - stepMs;
    if (Math.abs(shiftMs) < ROUNDING_MS) return;
    this.#limiter.shift(shiftMs);
    this.countedMs -= shiftMs;
  }

  /** After a reset or a jump of the clock, the time counted since the last frame is forgotten. */
  #noticeBreak(): void {
    const { breaks } = this.#frames.schedule;
    if (breaks === this.#breaksSeen) return;
    this.#breaksSeen = breaks;
    this.countedMs = 0;
    this.#account.takeEarlier();
  }
}
