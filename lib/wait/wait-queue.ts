import { DeadlineHeap, type HeapEntry } from '../core/deadline-heap';
import type { Wait } from './timeline';

interface Start extends HeapEntry {
  readonly wait: Wait;
}

/** The async waits of a thread, in order. Only the queue changes its heaps. */
export class WaitQueue {
  /** The waits that take the learned margin, whatever it is when their time comes. */
  readonly learned = new DeadlineHeap<Wait>();
  readonly others = new DeadlineHeap<Wait>();
  /** Those of the others that have a time of their own to be awake by, in the order of that. */
  readonly starts = new DeadlineHeap<Start>();

  get first(): Wait | undefined {
    const learned = this.learned.first;
    const other = this.others.first;
    if (!learned || !other) return learned ?? other;
    const leadMs = this.others.firstTime - this.learned.firstTime;
    return leadMs > 0 || (leadMs === 0 && learned.order < other.order) ? learned : other;
  }

  add(wait: Wait, start: number | undefined): void {
    if (start !== undefined) {
      const entry = { ticket: 0, wait };
      wait.handle = entry;
      this.starts.add(entry, start);
    }
    this.heapOf(wait).add(wait, wait.rank);
  }

  /** Returns false if the wait had already left. */
  remove(wait: Wait): boolean {
    if (!this.heapOf(wait).remove(wait)) return false;
    if (wait.handle) this.starts.remove(wait.handle as Start);
    wait.handle = undefined;
    return true;
  }

  private heapOf(wait: Wait): DeadlineHeap<Wait> {
    return wait.spinMs === 'auto' && !wait.handle ? this.learned : this.others;
  }
}
