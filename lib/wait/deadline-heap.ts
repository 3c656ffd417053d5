export interface HeapEntry {
  /** Set by the heap: where it keeps this entry, or 0 while the entry is in none. */
  ticket: number;
}

/**
 * A binary min-heap of entries by time, with ties in the order of insertion.
 *
 * The heap holds only times and ids, and never touches an entry while it reorders them. With
 * thousands of loops, each touch would be a cache miss. The price is that an entry does not know
 * its place, so removing it leaves a dead place behind. That is cleared when it reaches the top, or
 * when the dead places outnumber the live ones.
 */
export class DeadlineHeap<T extends HeapEntry> {
  /**
   * The earliest entry. Others may read this and the next two fields, but only the heap assigns
   * them.
   */
  first: T | undefined;
  firstTime = Infinity;
  size = 0;

  // No array ever shrinks, because V8 would then free it and allocate it again in every frame of a
  // lone loop.
  /**
   * The first `length` places of `times` and `ids` are the heap. The ids after those are free for
   * reuse.
   */
  private readonly times: number[] = [];
  private readonly ids: number[] = [];
  private length = 0;
  /** These two are indexed by id. `arrivals` numbers the entries in the order of insertion. */
  private readonly entries: (T | undefined)[] = [];
  private readonly arrivals: number[] = [];
  private lastArrival = 0;

  /** The entry must be in no heap. */
  add(entry: T, time: number): void {
    const { times, ids } = this;
    let at = this.length++;
    const id = at < ids.length ? (ids[at] as number) : at;
    this.entries[id] = entry;
    this.arrivals[id] = ++this.lastArrival;
    this.size += 1;
    entry.ticket = id + 1;
    for (let parent = (at - 1) >> 1; at > 0 && (times[parent] as number) > time; ) {
      times[at] = times[parent] as number;
      ids[at] = ids[parent] as number;
      at = parent;
      parent = (at - 1) >> 1;
    }
    times[at] = time;
    ids[at] = id;
    if (at > 0) return;
    this.first = entry;
    this.firstTime = time;
  }

  /** The entry must be in this heap. */
  remove(entry: T): void {
    const { entries, ids } = this;
    entries[entry.ticket - 1] = undefined;
    entry.ticket = 0;
    if (--this.size === 0) {
      this.length = 0;
      this.first = undefined;
      this.firstTime = Infinity;
      return;
    }
    while (entries[ids[0] as number] === undefined) {
      this.drop(0);
      this.sink(0);
    }
    if (this.length > 2 * this.size) this.compact();
    this.first = entries[ids[0] as number];
    this.firstTime = this.times[0] as number;
  }

  /**
   * Fills `places` with the places of entries that are due by `time`, in no order, until it is
   * full. Returns how many it wrote.
   */
  placesUntil(time: number, places: Int32Array): number {
    let count = this.firstTime <= time ? 1 : 0;
    places[0] = 0;
    for (let n = 0; n < count && count + 2 <= places.length; n++) {
      const left = 2 * (places[n] as number) + 1;
      for (let child = left; child < Math.min(left + 2, this.length); child++) {
        if ((this.times[child] as number) <= time) places[count++] = child;
      }
    }
    return count;
  }

  entryAt(place: number): T | undefined {
    return this.entries[this.ids[place] as number];
  }

  /** Fills a dead place with the last one, and frees its id. */
  private drop(at: number): void {
    const { times, ids } = this;
    const last = --this.length;
    const freed = ids[at] as number;
    times[at] = times[last] as number;
    ids[at] = ids[last] as number;
    ids[last] = freed;
  }

  private sink(at: number): void {
    const { times, ids, length } = this;
    const time = times[at] as number;
    const id = ids[at] as number;
    for (let child = 2 * at + 1; child < length; at = child, child = 2 * at + 1) {
      if (child + 1 < length) {
        const left = times[child] as number;
        const right = times[child + 1] as number;
        // This adds the result of the comparison, because the CPU could not predict a branch on it.
        if (left !== right) child += +(right < left);
        else if (this.cameFirst(ids[child + 1] as number, ids[child] as number)) child += 1;
      }
      const childTime = times[child] as number;
      if (time < childTime) break;
      if (time === childTime && this.cameFirst(id, ids[child] as number)) break;
      times[at] = childTime;
      ids[at] = ids[child] as number;
    }
    times[at] = time;
    ids[at] = id;
  }

  private cameFirst(id: number, other: number): boolean {
    return (this.arrivals[id] as number) < (this.arrivals[other] as number);
  }

  private compact(): void {
    for (let at = this.length - 1; at >= 0; at--) {
      if (this.entries[this.ids[at] as number] === undefined) this.drop(at);
    }
    for (let at = (this.length >> 1) - 1; at >= 0; at--) this.sink(at);
  }
}
