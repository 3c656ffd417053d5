type Weigh = (start: number, end: number) => number;

/**
 * Stretches of time that do not overlap. It answers quickly however many lie in a stretch, as when
 * thousands of loops are all late, each waiting for all the others.
 */
export class Spans<Tag> {
  readonly #starts: Float64Array;
  readonly #ends: Float64Array;
  /** The weight of all the spans before each. */
  readonly #before: Float64Array;
  /** For each level n from 1, the heaviest span of each aligned block of 2 ** n. */
  readonly #heaviestOfBlock: number[][] = [];
  readonly #tags: Tag[] = [];
  readonly #weigh: Weigh;

  /** `weigh` gives how much of a span, or of part of one, counts. */
  constructor(capacity: number, weigh: Weigh = (start, end) => end - start) {
    this.#starts = new Float64Array(capacity);
    this.#ends = new Float64Array(capacity);
    this.#before = new Float64Array(capacity + 1);
    this.#weigh = weigh;
  }

  /** Whatever part of it lies before the end of the last span is left out. */
  add(tag: Tag, from: number, end: number): void {
    const start = this.#tags.length > 0 ? Math.max(from, this.#end(this.#tags.length - 1)) : from;
    if (!(end > start)) return;
    const index = this.#tags.push(tag) - 1;
    this.#starts[index] = start;
    this.#ends[index] = end;
    this.#before[index + 1] = this.#sum(0, index) + this.#weigh(start, end);
    for (let level = 1; (index + 1) % (1 << level) === 0; level++) {
      const left = this.#heaviestOf(index + 1 - (1 << level), level - 1);
      const right = this.#heaviestOf(index, level - 1);
      this.#heaviestOfBlock[level] ??= [];
      this.#heaviestOfBlock[level]?.push(this.#weight(right) > this.#weight(left) ? right : left);
    }
  }

  /** The weight that lies within a stretch. */
  total(from: number, to: number): number {
    const [first, last] = this.#range(from, to);
    if (last < first) return 0;
    const firstWeight = this.#within(first, from, to);
    if (last === first) return firstWeight;
    return firstWeight + this.#sum(first + 1, last) + this.#within(last, from, to);
  }

  /** The whole of the span that has most weight within a stretch. */
  heaviest(from: number, to: number): { tag: Tag; start: number; end: number } | undefined {
    const [first, last] = this.#range(from, to);
    if (last < first) return undefined;
    let best = first;
    let bestWeight = -1;
    for (let at = first; at <= last; ) {
      // The largest block that begins here, and has neither of the two spans that may be cut.
      let level = 0;
      while (at > first && at % (2 << level) === 0 && at + (2 << level) <= last) level++;
      const index = this.#heaviestOf(at, level);
      const isEdge = index === first || index === last;
      const weight = isEdge ? this.#within(index, from, to) : this.#weight(index);
      if (weight > bestWeight) [best, bestWeight] = [index, weight];
      at += 1 << level;
    }
    return { tag: this.#tags[best] as Tag, start: this.#start(best), end: this.#end(best) };
  }

  /** The start of the span that is under way at `time`, or else `time`. */
  startAround(time: number): number {
    const index = this.#count(this.#ends, time);
    return index < this.#tags.length ? Math.min(time, this.#start(index)) : time;
  }

  #heaviestOf(index: number, level: number): number {
    return level === 0 ? index : (this.#heaviestOfBlock[level]?.[index >> level] as number);
  }

  #weight(index: number): number {
    return this.#sum(index, index + 1);
  }

  #start(index: number): number {
    return this.#starts[index] as number;
  }

  #end(index: number): number {
    return this.#ends[index] as number;
  }

  #sum(from: number, to: number): number {
    return (this.#before[to] as number) - (this.#before[from] as number);
  }

  #within(index: number, from: number, to: number): number {
    return this.#weigh(Math.max(from, this.#start(index)), Math.min(to, this.#end(index)));
  }

  /** The first and last spans that reach into a stretch. */
  #range(from: number, to: number): [first: number, last: number] {
    if (!(to > from)) return [0, -1];
    const last = this.#count(this.#starts, to) - 1;
    return [this.#count(this.#ends, from), last >= 0 && this.#start(last) === to ? last - 1 : last];
  }

  /** How many of the times are at most `time`. */
  #count(times: Float64Array, time: number): number {
    let low = 0;
    for (let high = this.#tags.length; low < high; ) {
      const middle = (low + high) >>> 1;
      if ((times[middle] as number) <= time) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
