export interface HeapEntry {
  readonly deadline: number;
  /** Set by the heap: the order of insertion, which breaks ties. */
  order: number;
  /** Set by the heap: the entry's position, or -1 when it is not in the heap. */
  index: number;
}

function precedes(a: HeapEntry, b: HeapEntry): boolean {
  return a.deadline < b.deadline || (a.deadline === b.deadline && a.order < b.order);
}

/** A binary min-heap whose entries know their place, so that cancelling one is O(log n). */
export class DeadlineHeap<T extends HeapEntry> {
  readonly #entries: T[] = [];
  #inserted = 0;

  get first(): T | undefined {
    return this.#entries[0];
  }

  get size(): number {
    return this.#entries.length;
  }

  /** The `order` that the next entry will get. */
  get nextOrder(): number {
    return this.#inserted;
  }

  some(test: (entry: T) => boolean): boolean {
    return this.#entries.some(test);
  }

  add(entry: T): void {
    entry.order = this.#inserted++;
    this.#settle(entry, this.#entries.push(entry) - 1);
  }

  /** Returns false if the entry had already left. */
  remove(entry: T): boolean {
    if (entry.index < 0) return false;
    const last = this.#entries.pop() as T;
    if (last !== entry) this.#settle(last, entry.index);
    entry.index = -1;
    return true;
  }

  /** Moves a hole at `start` up or down to where `entry` belongs, and fills it. */
  #settle(entry: T, start: number): void {
    const entries = this.#entries;
    let hole = start;
    while (hole > 0) {
      const parent = entries[(hole - 1) >> 1] as T;
      if (!precedes(entry, parent)) break;
      hole = this.#move(parent, hole);
    }
    while (2 * hole + 1 < entries.length) {
      const left = entries[2 * hole + 1] as T;
      const right = entries[2 * hole + 2];
      const child = right && precedes(right, left) ? right : left;
      if (!precedes(child, entry)) break;
      hole = this.#move(child, hole);
    }
    this.#move(entry, hole);
  }

  #move(entry: T, to: number): number {
    const from = entry.index;
    this.#entries[to] = entry;
    entry.index = to;
    return from;
  }
}
