import type { Frame } from '../../schedule/frame';
import { DEFAULT_CATCH_UP_MS } from '../../schedule/frame-schedule';
import { type ExactRate, UNCAPPED } from '../../schedule/rate';
import { AnimationFrameLimiter } from '../../timing/animation-frames';
import { type AnimationFrameSource, requestsOf } from '../../timing/animation-source';
import { conflictError } from '../../timing/fixed-timestep';
import type { Clock } from '../../wait/clock';
import { registerTimeline, scheduleOn } from '../../wait/clock-bridge';
import { type Gaps, type Timeline, Wait } from '../../wait/timeline';
import type { GameAccount } from './game-account';
import { RefreshTimes } from './refresh-times';

/** A source whose frame is this late is taken to be silent, and a timer runs the ticks instead. */
const SILENCE_MS = 100;
/** A hidden page's timers fire once a second, so there the default bound on catching up is this. */
const HIDDEN_CATCH_UP_MS = 2000;

class Timer extends Wait {
  constructor(private readonly callback: () => void) {
    super(0);
  }

  fire(): undefined {
    this.callback();
  }
}

/**
 * The timeline of a `GameLoop` that has a `source`. The game's limiter runs uncapped on it, and so
 * always asks for its next frame at once. This timeline holds that wait back until the next
 * animation frame that `fps` and the caps let through. If none comes in time, a timer fires the
 * wait instead, and that frame has ticks but no `render`.
 */
export class SourceTimeline implements Timeline {
  readonly gaps: Gaps;
  /** This timeline, as the `clock` option of the loop's limiter. */
  readonly clock: Clock;
  // Only this class assigns these two.
  /** Whether the latest frame is an animation frame. */
  isShown = false;
  /** Whether the source's page was hidden at the latest frame. */
  isHidden = false;

  readonly #source: AnimationFrameSource;
  /**
   * `#inner` is the loop's own clock. `#base` lies under any derived clocks, and runs in real time.
   */
  readonly #inner: Timeline;
  readonly #base: Timeline;
  readonly #timer = new Timer(() => this.#fire(false));
  readonly #refreshes: RefreshTimes;
  #animation: AnimationFrameLimiter | undefined;
  #account!: GameAccount;
  #rate = UNCAPPED;
  #longestWaitMs = SILENCE_MS;
  #wait: Wait | undefined;
  #jumpsSeen = 0;
  #firedAt = -Infinity;
  /** When the source last gave a frame, or was first asked for one. NaN while it is not asked. */
  #heardAt = NaN;

  constructor(source: AnimationFrameSource, inner: Timeline) {
    requestsOf(source);
    this.#source = source;
    this.#inner = inner;
    this.#base = inner.gaps.timeline;
    this.#refreshes = new RefreshTimes(inner);
    this.gaps = inner.gaps;
    this.clock = {
      now: () => inner.now(),
      schedule: (deadline, callback, options) => scheduleOn(inner, deadline, callback, options),
      sleepUntilSync: () => this.block(),
    };
    registerTimeline(this.clock, this);
  }

  get jumps(): number {
    return this.#inner.jumps;
  }

  get paused(): boolean {
    return this.#inner.paused;
  }

  /** How long before the latest animation frame its refresh was, on the loop's clock. */
  get lagMs(): number {
    return this.#refreshes.lagMs;
  }

  now(): number {
    return this.#inner.now();
  }

  /** Takes the rate to which animation frames are limited: the lowest of `fps` and the caps. */
  readonly setRate = (rate: ExactRate): void => {
    this.#rate = rate;
    if (this.#animation) this.#animation.fps = rate.fps;
  };

  /** Frames that come more slowly than `floor` would slow the logic, so the timer fills in. */
  follow(account: GameAccount, floor: ExactRate): void {
    this.#account = account;
    this.#longestWaitMs = Math.min(SILENCE_MS, floor.periodMs / 2);
    if (this.#wait) this.#setTimer();
  }

  add(wait: Wait): void {
    const options = { fps: this.#rate.fps, source: this.#source, statsWindow: 1 };
    this.#animation ??= new AnimationFrameLimiter(options, this.#onAnimationFrame);
    this.#animation.resume();
    if (Number.isNaN(this.#heardAt)) this.#heardAt = this.#firedAt = this.#base.now();
    this.#wait = wait;
    this.#jumpsSeen = this.#inner.jumps;
    this.#timer.keepsAlive = wait.keepsAlive;
    this.#setTimer();
  }

  remove(): void {
    this.#wait = undefined;
    this.#heardAt = NaN;
    this.#animation?.pause();
    this.#base.remove(this.#timer);
  }

  keepAlive(wait: Wait, on: boolean): void {
    wait.keepsAlive = on;
    this.#base.keepAlive(this.#timer, on);
  }

  checkBlocking(): never {
    throw conflictError('source', 'a blocking wait');
  }

  block(): never {
    this.checkBlocking();
  }

  #setTimer(): void {
    const now = this.#base.now();
    this.#base.remove(this.#timer);
    const due = this.#firedAt + this.#timerMs();
    // After a long frame the timer is already due. It waits a little, so that the source can go
    // first.
    const isRegular = this.isShown && !this.#account.fastForward;
    this.#base.add(
      this.#timer,
      isRegular ? Math.max(due, now + this.#longestWaitMs / 4) : due,
      now,
    );
  }

  /** How long after the last frame the timer steps in. */
  #timerMs(): number {
    const { rate, timeScale, fastForward } = this.#account;
    const { periodMs } = this.#rate;
    if (this.#inner.paused) return SILENCE_MS;
    if (fastForward && periodMs === 0) return 0;
    const isSilent = this.#firedAt - this.#heardAt >= periodMs + SILENCE_MS;
    // In a fast-forward each frame runs a tick, so extra frames from the timer would break the cap.
    if (fastForward) return isSilent ? periodMs : periodMs + SILENCE_MS;
    if (!isSilent) return this.#longestWaitMs;
    return Math.min(this.#longestWaitMs, Math.max(periodMs, rate.periodMs / timeScale));
  }

  readonly #onAnimationFrame = ({ time }: Frame): void => {
    this.#heardAt = this.#base.now();
    this.#refreshes.add(time, this.#heardAt);
    this.#account.setJitter(this.#refreshes.jitterFor(this.#account));
    this.#fire(true);
  };

  #fire(isShown: boolean): void {
    // With no wait, the last frame is still in progress, and this animation frame is left out.
    const wait = this.#wait;
    if (!wait) return;
    if (this.#inner.jumps !== this.#jumpsSeen) wait.jumped?.();
    this.#firedAt = this.#base.now();
    if (this.#inner.paused) {
      this.#setTimer();
      return;
    }
    this.#wait = undefined;
    this.#base.remove(this.#timer);
    this.isShown = isShown;
    const isHidden =
      (this.#source as { document?: { hidden?: boolean } }).document?.hidden === true;
    this.#account.setDefaultCatchUp(
      isHidden || this.isHidden ? HIDDEN_CATCH_UP_MS : DEFAULT_CATCH_UP_MS,
    );
    this.isHidden = isHidden;
    const draft = wait.prepare?.();
    wait.fire(this.#inner.now(), 0, true, draft);
  }
}
