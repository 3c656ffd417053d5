import { unwatchAbort, watchAbort } from '../../base/abort';
import { checkOptions, checkSignal } from '../../base/check';
import { abortError } from '../../base/errors';
import type { Clock } from '../../wait/clock';
import { checkReachable } from '../../wait/real-clock';
import { resolveWait, type SleepOptions } from '../../wait/sleep';
import type { Pauses, Timeline } from '../../wait/timeline';
import { ItemSchedule, type ScheduleOptions } from './item-schedule';
import { type ItemSource, type Items, openSource } from './item-source';
import { ItemWait } from './item-wait';

export type PaceOptions<T> = ScheduleOptions<T> & Omit<SleepOptions, 'ref'>;

const KEYS = [
  'timeOf',
  'durationOf',
  'maxGapMs',
  'origin',
  'leadMs',
  'whenLate',
  'maxCatchUpMs',
  'clock',
  'spinMs',
  'signal',
] as const;

/**
 * Yields each item of an iterable or a stream at its time, in order and never early. Give `timeOf`
 * for items with timestamps, or `durationOf` for items that follow one another. It reads one item
 * at a time. An abort, an error or leaving the loop closes the source.
 */
export function pace<T>(
  items: Items<T>,
  options: PaceOptions<T>,
): AsyncIterableIterator<T> & {
  /**
   * How much has been played, in the items' own time from the first. It runs with the clock, never
   * passes what has been yielded, and no longer moves once the loop has ended.
   */
  readonly playedMs: number;
} {
  return new PacedItems(items, checkOptions(options, KEYS));
}

/**
 * Items that need no wait go out in bursts no longer than this, between turns of the event loop.
 */
const BURST_MS = 2;
/**
 * A burst also ends after this many items. The limit in time is not enough: it never splits a chord
 * (items that share one time), and a virtual clock may not move at all.
 */
const BURST_ITEMS = 1024;

/** Takes the place of a source that has ended by itself, and so must not be closed. */
const ENDED: ItemSource<never> = {
  next: async () => ({ done: true, value: undefined }),
  close: async () => {},
};

/** This is not an async generator, because a generator's `return()` cannot interrupt a wait. */
class PacedItems<T> implements AsyncIterableIterator<T> {
  readonly #schedule: ItemSchedule<T>;
  readonly #clock: Clock;
  readonly #timeline: Timeline;
  readonly #wait: ItemWait;
  readonly #signal: AbortSignal | undefined;
  /** The clock's pauses, if the schedule has to make up for them. */
  readonly #pauses: Pauses | undefined;
  /** How much paused time the schedule has already made up for. */
  #pausedMs = 0;
  /** Undefined once the iteration is over. */
  #source: ItemSource<T> | undefined;
  /** An abort that `next()` has yet to report. */
  #aborted: Error | undefined;
  #endRead: ((result: undefined) => void) | undefined;
  #unanswered = 0;
  #lastAnswer: Promise<unknown> = Promise.resolve();
  #burstItems = 0;
  #burstStart = 0;
  #playedAtEndMs = 0;

  constructor(items: Items<T>, options: PaceOptions<T>) {
    const { clock, timeline, spinMs } = resolveWait(options);
    this.#clock = clock;
    this.#schedule = new ItemSchedule(options);
    if (options.origin !== undefined) checkReachable('origin', options.origin, clock);
    this.#timeline = timeline;
    this.#pauses = this.#schedule.followsBuffer ? timeline.pauses : undefined;
    this.#wait = new ItemWait(spinMs, timeline, this.#pauses);
    this.#signal = checkSignal(options.signal);
    this.#source = openSource(items);
    watchAbort(this.#signal, this.#abort);
  }

  get [Symbol.toStringTag](): string {
    return 'PacedItems';
  }

  get playedMs(): number {
    if (!this.#source) return this.#playedAtEndMs;
    return this.#schedule.playhead.playedMs(this.#timeline.now() + this.#drainedMs());
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  /** Calls that overlap are answered in order. */
  next(): Promise<IteratorResult<T>> {
    const answer =
      this.#unanswered++ === 0 ? this.#answer() : this.#lastAnswer.then(this.#answer, this.#answer);
    this.#lastAnswer = answer;
    return answer;
  }

  async return(value?: unknown): Promise<IteratorResult<T>> {
    const source = this.#end();
    // The caller may be the source itself, and a generator cannot be closed while it runs.
    await undefined;
    await source?.close();
    return { done: true, value };
  }

  readonly #answer = async (): Promise<IteratorResult<T>> => {
    try {
      while (this.#source) {
        const result = await this.#read(this.#source);
        if (!this.#source || !result) break;
        if (result.done) {
          this.#source = ENDED;
          if (this.#schedule.playsOut) await this.#playOut();
          break;
        }
        let now = this.#timeline.now();
        this.#schedule.place(result.value, now);
        this.#followPauses(now);
        let due = checkReachable("An item's time", this.#schedule.yieldAt, this.#clock);
        let waits = this.#mustWait(due, now);
        while (waits && this.#source) {
          await this.#until(due, now);
          now = this.#timeline.now();
          this.#followPauses(now);
          due = this.#schedule.yieldAt;
          // The clock can jump back or pause between the end of a wait and this function's turn.
          waits = now < due || this.#timeline.paused;
        }
        if (this.#source && this.#schedule.admit(now)) return result;
      }
      this.#end();
      if (this.#aborted) throw this.#aborted;
      return { done: true, value: undefined };
    } catch (error) {
      this.#aborted = undefined;
      await this.#closeAfterError();
      throw error;
    } finally {
      this.#unanswered -= 1;
    }
  };

  /** Resolves with nothing if the iteration ends first. */
  #read(source: ItemSource<T>): Promise<IteratorResult<T> | undefined> {
    return new Promise((resolve, reject) => {
      this.#endRead = resolve;
      source.next().then(resolve, reject);
    });
  }

  /**
   * Waits while the receiver plays what it was given. Otherwise `playedMs` would stop short, and
   * the items of a loop that follows would overlap this one's.
   */
  async #playOut(): Promise<void> {
    const { playhead } = this.#schedule;
    while (this.#source) {
      const now = this.#timeline.now();
      this.#followPauses(now);
      if (now >= playhead.endsAt) return;
      await this.#until(playhead.endsAt, now);
    }
  }

  /** How far the receiver has played on during pauses that the schedule does not yet allow for. */
  #drainedMs(): number {
    return this.#pauses ? (this.#pauses.totalMs - this.#pausedMs) * this.#pauses.speed : 0;
  }

  #followPauses(now: number): void {
    const drainedMs = this.#drainedMs();
    if (!this.#pauses || drainedMs <= 0) return;
    this.#pausedMs = this.#pauses.totalMs;
    this.#schedule.drain(drainedMs, now);
  }

  /**
   * Whether to wait before yielding. An item that is already due must wait too if the burst is
   * over: that wait lasts one turn of the event loop.
   */
  #mustWait(due: number, now: number): boolean {
    if (this.#burstItems++ === 0) this.#burstStart = now;
    if (due > now || this.#timeline.paused || this.#burstItems > BURST_ITEMS) return true;
    return !this.#schedule.inChord && now - this.#burstStart > BURST_MS;
  }

  #until(due: number, now: number): Promise<void> {
    this.#burstItems = 0;
    return this.#wait.until(due, now);
  }

  readonly #abort = (): void => {
    this.#aborted = abortError('pace() was aborted', this.#signal?.reason);
    this.#closeAfterError();
  };

  /**
   * As in `for await`, the error that ended the iteration wins over one from closing the source.
   */
  async #closeAfterError(): Promise<void> {
    await this.return().catch(() => {});
  }

  /** Ends the read or wait in progress. Returns the source to the first caller alone. */
  #end(): ItemSource<T> | undefined {
    const source = this.#source;
    this.#playedAtEndMs = this.playedMs;
    this.#source = undefined;
    unwatchAbort(this.#signal, this.#abort);
    this.#wait.endEarly();
    this.#endRead?.(undefined);
    return source;
  }
}
