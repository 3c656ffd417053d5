export interface HeapEntry {
  /** Set by the heap: the number of this entry's stay in it, or 0 while it is in none. */
  ticket: number;
}

let lastTicket = 0;

/**
 * A binary min-heap of entries by time, with ties in the order of insertion.
 *
 * It sifts without touching its entries, which with thousands of limiters would be a cache miss at
 * each level. So times have an array of their own, and a removed entry leaves a dead slot, which
 * stays until it surfaces or the dead outnumber the rest.
 */
export class DeadlineHeap<T extends HeapEntry> {
  /** The earliest entry, and its time. Only the heap assigns these three. */
  first: T | undefined;
  firstTime = Infinity;
  size = 0;

  /** These never shrink: V8 would free and allocate them again for every frame of a lone loop. */
  private readonly entries: (T | undefined)[] = [];
  private readonly times: number[] = [];
  private readonly tickets: number[] = [];
  private length = 0;

  /** The entry must be in no heap. */
  add(entry: T, time: number): void {
    entry.ticket = ++lastTicket;
    this.size += 1;
    this.siftUp(this.length++, entry, time, entry.ticket);
    this.first = this.entries[0];
    this.firstTime = this.times[0] as number;
  }

  /** The entry must be in this heap or in none. Returns false if it had already left. */
  remove(entry: T): boolean {
    if (entry.ticket === 0) return false;
    entry.ticket = 0;
    this.size -= 1;
    while (this.length > 0 && !this.isLive(0)) this.dropFirst();
    if (this.length > 2 * this.size) this.compact();
    this.first = this.entries[0];
    this.firstTime = this.first ? (this.times[0] as number) : Infinity;
    return true;
  }

  /** Every entry, in no particular order. */
  toArray(): T[] {
    return this.entries.filter((_, at) => this.isLive(at)) as T[];
  }

  private isLive(at: number): boolean {
    return this.entries[at]?.ticket === this.tickets[at];
  }

  private siftUp(at: number, entry: T | undefined, time: number, ticket: number): void {
    const entries = this.entries;
    const times = this.times;
    const tickets = this.tickets;
    while (at > 0) {
      const parent = (at - 1) >> 1;
      const parentTime = times[parent] as number;
      if (parentTime < time || (parentTime === time && (tickets[parent] as number) < ticket)) break;
      entries[at] = entries[parent];
      times[at] = parentTime;
      tickets[at] = tickets[parent] as number;
      at = parent;
    }
    entries[at] = entry;
    times[at] = time;
    tickets[at] = ticket;
  }

  /** Moves the hole at the top down to a leaf, and fills it with the last entry. */
  private dropFirst(): void {
    const entries = this.entries;
    const times = this.times;
    const tickets = this.tickets;
    const last = --this.length;
    let at = 0;
    for (let child = 1; child < last; at = child, child = 2 * at + 1) {
      const left = times[child] as number;
      const right = times[child + 1] as number;
      // An addition, because the CPU could not predict a branch here.
      if (left !== right) child += +(right < left);
      else if ((tickets[child + 1] as number) < (tickets[child] as number)) child += 1;
      if (child === last) break;
      entries[at] = entries[child];
      times[at] = times[child] as number;
      tickets[at] = tickets[child] as number;
    }
    if (last > 0) this.siftUp(at, entries[last], times[last] as number, tickets[last] as number);
    entries[last] = undefined;
  }

  private compact(): void {
    const length = this.length;
    this.length = 0;
    for (let at = 0; at < length; at++) {
      if (!this.isLive(at)) continue;
      const time = this.times[at] as number;
      this.siftUp(this.length++, this.entries[at], time, this.tickets[at] as number);
    }
    this.entries.fill(undefined, this.length, length);
  }
}
