import type { Backend } from '../platform/backend-types';
import { LONGEST_HOLD_MS } from './hold-estimate';

/** One idle pass of the event loop takes less than this, even with cold caches. */
const IDLE_PASS_MS = 0.25;
/** An event loop that has idled for less than this found its next event at once. */
const LEAST_IDLE_MS = 0.005;
/** While the watch is on, an idle pass may take this long, since watching takes time too. */
const WATCHED_PASS_MS = 0.4;
/** The watch and the hold end once the program has had no other work for this long. */
const QUIET_MS = 500;
/**
 * Each sleep with other work in it keeps the watch on for this many more sleeps, so one stray
 * handler costs little.
 */
const EARNED_SLEEPS = 4;
const MOST_SLEEPS_LEFT = 32;
/**
 * A longer sleep is not watched. It spans too many batches to be worth a look at the clock after
 * each.
 */
const LONGEST_WATCHED_SLEEP_MS = 2000;
/**
 * If a wake is later than the known tick of the timer by more than this, the timer is unlikely to
 * be the only cause.
 */
const TIMER_SLACK_MS = 1;
/** How much later than its claimed tick a timer can be by itself. */
const TICK_SLACK_MS = 0.1;
/** A hold could cover less than half of the wakes that fall in a longer batch. */
const LONGEST_BATCH_MS = 2 * LONGEST_HOLD_MS;

/**
 * Watches the program's other work, to tell a late timer from a thread that was busy.
 *
 * The event loop runs the handlers of all that is ready as one batch, and then waits for more. While
 * the watch is on, it looks at the clock after each batch. That lets a due wait be served there and
 * then, and it shows whether the thread was idle when a wake came. An idle program pays nothing,
 * because the watch begins only when other work seems to have made a wake late.
 */
export class WorkWatch {
  isOn = false;
  /** Whether it has seen no other work of late, so that a hold would keep nothing out of the way. */
  isQuiet = true;
  // `judge` leaves its findings in these two. If the cause of a late wake is uncertain, both count
  // it.
  /** How late the timer was, or NaN if the wake says nothing about the timer. */
  overshootMs = NaN;
  /** How late other work made the wake: 0 if it did not, and Infinity if no hold could have helped. */
  delayMs = 0;

  private readonly backend: Backend;
  private readonly claimedTickMs: number;
  private readonly serveIfDue: (now: number) => boolean;
  private lastWorkAt = -Infinity;
  private sleepsLeft = 0;
  /** How much of the coming wake's lateness is due to a job's steps. */
  private ownDelayMs = 0;
  /**
   * Cancels the call that we have asked for after the next batch. It is set only while a sleep is
   * watched.
   */
  private cancel: (() => void) | undefined;
  /** The time and the thread's idle total, as the last batch ended or the sleep began. */
  private markTime = NaN;
  private markIdleMs = NaN;

  constructor(backend: Backend, claimedTickMs: number, serveIfDue: (now: number) => boolean) {
    this.backend = backend;
    this.claimedTickMs = claimedTickMs;
    this.serveIfDue = serveIfDue;
  }

  /**
   * The timer has been set for `time`. `isNeeded` keeps the watch on for a hold. `followsBatch` says
   * that the last turn came at the end of a batch. The end of the next is then a whole pass away,
   * and so may serve even a wait that is due already.
   */
  beginSleep(now: number, time: number, isNeeded: boolean, followsBatch: boolean): void {
    // Cancel the call and ask again, so that it comes after any immediates that the last frame has
    // queued.
    this.cancel?.();
    this.cancel = undefined;
    this.ownDelayMs = 0;
    this.isOn = isNeeded || (this.sleepsLeft > 0 && now - this.lastWorkAt < QUIET_MS);
    const isWatchable = (time > now || followsBatch) && time - now < LONGEST_WATCHED_SLEEP_MS;
    if (this.isOn && isWatchable) this.mark(now);
  }

  /**
   * A job's steps have kept the thread for `ms` after the wake was due. That says nothing about the
   * timer, and no hold would prevent it. But the program's handlers may still add a delay of their own.
   */
  addOwnDelay(ms: number): void {
    this.ownDelayMs += ms;
    this.isOn = true;
  }

  /**
   * Judges a wake that is `lateMs` late. `busyWhenSet` is the thread's total of work as the sleep
   * began. `byTimer` is false if the end of a batch came before the timer's own call.
   */
  judge(now: number, lateMs: number, busyWhenSet: number, byTimer: boolean, tickMs: number): void {
    const idleMs = this.backend.idle.idleTime;
    const workMs = now - idleMs - busyWhenSet;
    if (this.ownDelayMs > 0) {
      this.delayMs = Math.max(0, lateMs - this.ownDelayMs);
      this.overshootMs = NaN;
    } else if (this.cancel) {
      const idledMs = idleMs - this.markIdleMs;
      const batchMs = now - this.markTime - idledMs;
      // If the loop has waited since the last batch, it was our timer that ended the wait.
      const foundIdle = byTimer && idledMs > LEAST_IDLE_MS && lateMs < tickMs + TIMER_SLACK_MS;
      const isDueToWork = !foundIdle && batchMs > lateMs / 2;
      this.delayMs = !isDueToWork ? 0 : batchMs > LONGEST_BATCH_MS ? Infinity : lateMs;
      this.overshootMs = isDueToWork ? NaN : lateMs;
    } else {
      // This sleep was not watched, so we know how much work there was, but not when. It may have
      // ended long before the wake. So lateness within the timer's tick is still counted against
      // the timer.
      const isDueToWork = workMs > Math.max(IDLE_PASS_MS, lateMs / 2);
      this.delayMs = isDueToWork ? lateMs : 0;
      this.overshootMs = isDueToWork && lateMs > this.claimedTickMs + TICK_SLACK_MS ? NaN : lateMs;
    }
    // Between close deadlines, even an idle pass makes a wake late, and that is no other work.
    if (this.delayMs > 0 ? workMs > IDLE_PASS_MS : this.isOn && workMs > WATCHED_PASS_MS) {
      this.isOn = true;
      this.lastWorkAt = now;
      this.sleepsLeft = Math.min(MOST_SLEEPS_LEFT, this.sleepsLeft + EARNED_SLEEPS);
    } else if (this.sleepsLeft > 0) {
      this.sleepsLeft -= 1;
    }
    this.isQuiet = now - this.lastWorkAt >= QUIET_MS;
  }

  private mark(now: number): void {
    this.markTime = now;
    this.markIdleMs = this.backend.idle.idleTime;
    this.cancel = this.backend.afterBatch?.(this.onBatchEnd);
  }

  private readonly onBatchEnd = (): void => {
    const now = this.backend.now();
    if (!this.serveIfDue(now)) this.mark(now);
  };
}
