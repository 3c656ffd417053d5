import type { Clock, WaitHandle } from './clock';
import { DeadlineHeap, type HeapEntry } from './deadline-heap';
import type { Gaps, Timeline } from './timeline';

/** The gaps between the waits that we have put on a clock that is not ours, such as a test's. */
export class ClockGaps implements Gaps {
  readonly #clock: Clock;
  readonly #deadlines = new DeadlineHeap<HeapEntry>();
  #onGap: (() => void) | undefined;
  #bookmark: WaitHandle | undefined;

  constructor(
    clock: Clock,
    readonly timeline: Timeline,
  ) {
    this.#clock = clock;
  }

  add(entry: HeapEntry, due: number): void {
    this.#deadlines.add(entry, due);
  }

  remove(entry: HeapEntry): void {
    if (entry.ticket !== 0) this.#deadlines.remove(entry);
  }

  afterFiring(): void {
    this.#onGap?.();
  }

  now(): number {
    return this.#clock.now();
  }

  freeUntil(): number {
    return this.#deadlines.firstTime;
  }

  onNextGap(callback: (() => void) | undefined): void {
    this.#onGap = callback;
  }

  /**
   * A virtual clock jumps straight to its next wait, which would skip the rest of the gap. So while
   * a job has more steps to run, we schedule a wait for the present time that does nothing.
   */
  afterSteps(_began: number, now: number, goesOn: boolean): void {
    this.#bookmark?.cancel();
    this.#bookmark = goesOn ? this.#clock.schedule(now, () => {}, { spinMs: 0 }) : undefined;
  }
}
