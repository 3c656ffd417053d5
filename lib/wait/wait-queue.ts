import { DeadlineHeap, type HeapEntry } from './deadline-heap';
import { Preloader } from './preloader';
import type { Wait } from './timeline';

type Front<T extends HeapEntry> = Readonly<Pick<DeadlineHeap<T>, 'first' | 'firstTime'>>;

/** What others may read of the queue's heaps. */
export interface QueueFronts {
  /** The waits that take the learned margin, whatever it is when their time comes. */
  readonly learned: Front<Wait>;
  /**
   * All other waits: those with a fixed `spinMs`, and short ones, which have a wake of their own.
   */
  readonly others: Front<Wait>;
  /** When each wait with a fixed `spinMs` begins to spin. */
  readonly fixedSpins: Front<HeapEntry>;
  /** When each short wait that has no fixed spin needs the thread. */
  readonly shortWakes: Front<HeapEntry>;
}

/** A thread's async waits, in the order in which they are to be served. */
export class WaitQueue {
  /** The wait to serve next, and the time that it is ranked by. */
  first: Wait | undefined;
  firstTime = Infinity;
  /** How many of the waits keep the process alive. */
  keepingAlive = 0;

  private readonly heaps = {
    learned: new DeadlineHeap<Wait>(),
    others: new DeadlineHeap<Wait>(),
    fixedSpins: new DeadlineHeap<HeapEntry>(),
    shortWakes: new DeadlineHeap<HeapEntry>(),
  };
  readonly fronts: QueueFronts = this.heaps;
  readonly preloader = new Preloader(this.heaps.learned);

  /** `ownWakeAt` is when the wait needs the thread, or NaN if it can share the wake of another. */
  add(wait: Wait, due: number, askedAt: number, order: number, ownWakeAt: number): void {
    const { heaps, first, firstTime } = this;
    const { spinMs } = wait;
    const time = Math.max(due, askedAt);
    wait.due = due;
    wait.askedAt = askedAt;
    wait.order = order;
    if (!Number.isNaN(ownWakeAt)) {
      wait.ownWake = { ticket: 0 };
      (spinMs === 'auto' || spinMs === 0 ? heaps.shortWakes : heaps.fixedSpins).add(
        wait.ownWake,
        ownWakeAt,
      );
    }
    const heap = spinMs === 'auto' && !wait.ownWake ? heaps.learned : heaps.others;
    heap.add(wait, time);
    if (wait.keepsAlive) this.keepingAlive += 1;
    const goesFirst = !first || time < firstTime || (time === firstTime && order < first.order);
    if (!goesFirst || heap.first !== wait) return;
    this.first = wait;
    this.firstTime = time;
  }

  /** The wait must be in the queue. */
  take(wait: Wait): void {
    const { learned, others, fixedSpins, shortWakes } = this.heaps;
    const { spinMs, ownWake } = wait;
    (spinMs === 'auto' && !ownWake ? learned : others).remove(wait);
    if (ownWake) {
      (spinMs === 'auto' || spinMs === 0 ? shortWakes : fixedSpins).remove(ownWake);
      wait.ownWake = undefined;
    }
    if (wait.keepsAlive) this.keepingAlive -= 1;
    const heap = others.size > 0 && goesBefore(others, learned) ? others : learned;
    this.first = heap.first;
    this.firstTime = heap.firstTime;
  }

  keepAlive(wait: Wait, on: boolean): void {
    if (wait.ticket !== 0) this.keepingAlive += Number(on) - Number(wait.keepsAlive);
    wait.keepsAlive = on;
  }
}

/** `one` must have a wait. Of two waits for the same time, the one that was asked for first goes first. */
function goesBefore(one: Front<Wait>, other: Front<Wait>): boolean {
  if (!other.first || one.firstTime !== other.firstTime) return one.firstTime <= other.firstTime;
  return (one.first as Wait).order < other.first.order;
}
