import type { TickAccount } from '../../timing/tick-account';
import { type Timeline, Wait } from '../../wait/timeline';

/** The event loop gets a turn after this much time in ticks. */
const SLICE_MS = 10;
/** A frame stops ticking and renders after this long, */
const RENDER_AFTER_MS = 100;
/** or after this long, if so slow a frame rate lets the game keep up. */
const RENDER_BY_MS = 250;

/**
 * Keeps a long run of ticks from holding the thread, or holding back `render`. It works on the
 * timeline at the bottom, since the thread's time goes on when a derived clock is paused or slowed.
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
    // Ticks that are quicker than real time go on until they have also made up for the last render.
    const gainedMs = (this.#ticks * rate.periodMs) / timeScale - spentMs;
    return gainedMs <= 0 || gainedMs > this.#betweenMs || spentMs >= RENDER_BY_MS;
  }
}
