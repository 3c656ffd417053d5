export interface HeapEntry {
  readonly deadline: number;
  /** Set by the heap: the order of insertion, which breaks ties. */
  order: number;
  /** Set by the heap. An entry can be added only once. */
  queued: boolean;
}

/**
 * A binary min-heap that sifts without touching its entries, which with thousands of limiters
 * would be a cache miss at each level. So deadlines have an array of their own, and a removed
 * entry stays in place until it surfaces or the removed outnumber the rest.
 */
export class DeadlineHeap<T extends HeapEntry> {
  /** These never shrink: V8 would free and allocate them again for every frame of a lone loop. */
  readonly #entries: (T | undefined)[] = [];
  readonly #deadlines: number[] = [];
  #length = 0;
  #size = 0;
  #inserted = 0;

  get first(): T | undefined {
    return this.#entries[0];
  }

  get size(): number {
    return this.#size;
  }

  /** The `order` that the next entry will get. */
  get nextOrder(): number {
    return this.#inserted;
  }

  some(test: (entry: T) => boolean): boolean {
    return this.#entries.some((entry) => entry?.queued && test(entry));
  }

  add(entry: T): void {
    entry.order = this.#inserted++;
    entry.queued = true;
    this.#size += 1;
    this.#push(entry);
  }

  /** Returns false if the entry had already left. */
  remove(entry: T): boolean {
    if (!entry.queued) return false;
    entry.queued = false;
    this.#size -= 1;
    while (this.first?.queued === false) this.#dropFirst();
    if (this.#length > 2 * this.#size) {
      this.#length = 0;
      for (const kept of this.#entries.splice(0)) if (kept?.queued) this.#push(kept);
    }
    return true;
  }

  #push(entry: T): void {
    let at = this.#length++;
    this.#entries[at] = entry;
    this.#deadlines[at] = entry.deadline;
    for (; at > 0 && this.#precedes(at, (at - 1) >> 1); at = (at - 1) >> 1) {
      this.#swap(at, (at - 1) >> 1);
    }
  }

  #dropFirst(): void {
    const length = --this.#length;
    this.#swap(0, length);
    this.#entries[length] = undefined;
    for (let at = 0, child = 1; child < length; at = child, child = 2 * at + 1) {
      if (child + 1 < length && this.#precedes(child + 1, child)) child += 1;
      if (!this.#precedes(child, at)) return;
      this.#swap(at, child);
    }
  }

  #precedes(a: number, b: number): boolean {
    const lead = (this.#deadlines[b] as number) - (this.#deadlines[a] as number);
    return lead !== 0 ? lead > 0 : (this.#entries[a] as T).order < (this.#entries[b] as T).order;
  }

  #swap(a: number, b: number): void {
    const entry = this.#entries[a];
    const deadline = this.#deadlines[a] as number;
    this.#entries[a] = this.#entries[b];
    this.#deadlines[a] = this.#deadlines[b] as number;
    this.#entries[b] = entry;
    this.#deadlines[b] = deadline;
  }
}
