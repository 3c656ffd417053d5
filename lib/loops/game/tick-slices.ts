import type { TickAccount } from '../../timing/tick-account';
import { type Timeline, Wait } from '../../wait/timeline';

/** The event loop gets a turn after this much time in ticks. */
const SLICE_MS = 10;
/** After this much time in ticks, a frame renders and leaves its other ticks owed. */
const RENDER_AFTER_MS = 100;
/** A frame may go on until this time instead, if a lower frame rate would let the game keep up. */
const RENDER_BY_MS = 250;

/**
 * Keeps a long run of ticks from holding the thread, or from holding back `render`. It measures on
 * the clock underneath any derived ones, since the thread is held just as long when a derived clock
 * is paused or slowed.
 */
export class TickSlices extends Wait {
  /** Whether a frame is waiting for its next slice. */
  isWaiting = false;

  readonly #timeline: Timeline;
  readonly #account: TickAccount;
  readonly #goOn: () => void;
  #frameBegan = NaN;
  #sliceBegan = NaN;
  #ticks = 0;
  /** When the last frame was cut short, or NaN if it was not. */
  #cutAt = NaN;
  /** The time from that cut to this frame's first tick, which is mostly `render`. */
  #betweenMs = 0;

  constructor(timeline: Timeline, account: TickAccount, goOn: () => void) {
    super(0);
    this.#timeline = timeline.gaps.timeline;
    this.#account = account;
    this.#goOn = goOn;
  }

  beginFrame(): void {
    this.#frameBegan = this.#sliceBegan = this.#timeline.now();
    this.#betweenMs = this.#frameBegan - this.#cutAt || 0;
    this.#cutAt = NaN;
    this.#ticks = 0;
  }

  /** What to do after a tick, when the frame has more. */
  afterTick(): 'tick' | 'yield' | 'render' {
    const now = this.#timeline.now();
    this.#ticks += 1;
    if (this.#isTimeToRender(now - this.#frameBegan)) {
      this.#cutAt = now;
      return 'render';
    }
    return now - this.#sliceBegan < SLICE_MS ? 'tick' : 'yield';
  }

  /** Calls `goOn` on a later turn of the event loop. */
  wait(keepsAlive: boolean): void {
    const now = this.#timeline.now();
    this.keepsAlive = keepsAlive;
    this.#timeline.add(this, now, now);
    this.isWaiting = true;
  }

  /** Calls `goOn` now, if it was being waited for. */
  hurry(): void {
    if (!this.isWaiting) return;
    this.#timeline.remove(this);
    this.fire(this.#timeline.now());
  }

  fire(time: number): undefined {
    this.isWaiting = false;
    this.#sliceBegan = time;
    this.#goOn();
  }

  #isTimeToRender(spentMs: number): boolean {
    if (spentMs < RENDER_AFTER_MS) return false;
    const { rate, timeScale } = this.#account;
    // Ticks that are slower than real time can never catch up, so the frame renders now. Quicker
    // ones go on until they have gained the time that the last `render` took.
    const gainedMs = (this.#ticks * rate.periodMs) / timeScale - spentMs;
    return gainedMs <= 0 || gainedMs > this.#betweenMs || spentMs >= RENDER_BY_MS;
  }
}
