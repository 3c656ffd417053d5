import { UNCAPPED } from '../../schedule/rate';
import { ROUNDING_MS } from '../../schedule/time';
import type { FrameLimiter } from '../frame-limiter';
import type { FrameLoop } from '../frame-loop';
import type { GameAccount, RateWatcher } from './game-account';
import type { GameLoopOptions } from './game-options';
import type { SourceTimeline } from './source-timeline';

/**
 * Keeps a game's logic and its frames on one time while rates change. The time up to a change counts
 * at the old rate, and the frames follow the new one.
 */
export class GameTime implements RateWatcher {
  /** Whether the next frame's time must come from `takeStep`. If not, it is the frame's `stepMs`. */
  isAdjusted = false;
  /**
   * How far past the last frame's deadline the logic has been given its time. It is negative with a
   * `source`, where a frame stands for the refresh just before it.
   */
  countedMs = 0;

  readonly #account: GameAccount;
  readonly #limiter: FrameLimiter;
  readonly #frames: FrameLoop;
  readonly #source: SourceTimeline | undefined;
  readonly #followsTickRate: boolean;
  /** False where a display, an origin or a host says when frames are due. */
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

  /** The part of a frame's `stepMs` that the logic has not been given yet. */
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
    // With a lead, a frame starts before its deadline, up to which it has already counted.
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
    // Frames never come so slowly that they slow the logic.
    const floor = account.renderFloor(account.tiedTo === 'lockstep' ? 1 : undefined);
    const ownRate = account.fastForward ? UNCAPPED : account.rate;
    if (this.#source) this.#source.follow(account, floor);
    else this.#limiter.follow(floor, this.#followsTickRate ? ownRate : undefined);
  }

  /** Where each frame has one tick, moves the frames so that no tick has to wait for its frame. */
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

  /** A reset or a jump of the clock forgets the time since the last frame. */
  #noticeBreak(): void {
    const { breaks } = this.#frames.schedule;
    if (breaks === this.#breaksSeen) return;
    this.#breaksSeen = breaks;
    this.countedMs = 0;
    this.#account.takeEarlier();
  }
}
