export interface Stretch {
  start: number;
  end: number;
}

type Weigh = (start: number, end: number) => number;

// The columns of a span.
const [START, END, TAG] = [0, 1, 2];
/** The weight of this span and of all before it. */
const SUM = 3;
/** The nearest earlier span that is heavier, or -1. `heaviest` follows these links. */
const HEAVIER = 4;
const WIDTH = 5;

/**
 * A list of stretches of time, in order, that do not overlap. Its answers are quick however many
 * spans they cover, which matters when thousands of loops are all late behind each other.
 */
export class Spans {
  readonly #values: Float64Array;
  readonly #weigh: Weigh;
  #length = 0;

  /** `weigh` gives how much of a span, or of part of one, counts. */
  constructor(capacity: number, weigh: Weigh = (start, end) => end - start) {
    this.#values = new Float64Array(capacity * WIDTH);
    this.#weigh = weigh;
  }

  /** Adds a span. Any part of it that overlaps the previous span is left out. */
  add(tag: number, from: number, end: number): void {
    const last = this.#length - 1;
    const start = last < 0 ? from : Math.max(from, this.#get(last, END));
    if (!(end > start)) return;
    const weight = this.#weigh(start, end);
    let heavier = last;
    while (heavier >= 0 && this.#weight(heavier) <= weight) heavier = this.#get(heavier, HEAVIER);
    const at = WIDTH * this.#length++;
    this.#values[at + START] = start;
    this.#values[at + END] = end;
    this.#values[at + TAG] = tag;
    this.#values[at + SUM] = (last < 0 ? 0 : this.#get(last, SUM)) + weight;
    this.#values[at + HEAVIER] = heavier;
  }

  /** The weight that lies within a stretch. */
  total(from: number, to: number): number {
    const first = this.#firstAfter(END, from);
    if (!(to > from && first < this.#length && this.#get(first, START) < to)) return 0;
    const last = this.#firstAfter(START, to) - 1;
    if (last === first) return this.#within(first, from, to);
    const between = this.#get(last - 1, SUM) - this.#get(first, SUM);
    return this.#within(first, from, to) + between + this.#within(last, from, to);
  }

  /** The whole of the span that has most weight within a stretch. */
  heaviest(from: number, to: number): (Stretch & { tag: number }) | undefined {
    const [first, last] = [this.#firstAfter(END, from), this.#firstAfter(START, to) - 1];
    if (!(to > from && last >= first)) return undefined;
    // The stretch may cut the first and the last. Of those between, only the heaviest can win.
    let inner = Math.max(first, last - 1);
    while (this.#get(inner, HEAVIER) > first) inner = this.#get(inner, HEAVIER);
    const best = [first, inner, last].reduce((a, b) =>
      this.#within(b, from, to) > this.#within(a, from, to) ? b : a,
    );
    return { tag: this.#get(best, TAG), start: this.#get(best, START), end: this.#get(best, END) };
  }

  /** The start of the span that is under way at `time`, or else `time`. */
  startAround(time: number): number {
    const index = this.#firstAfter(END, time);
    return index < this.#length ? Math.min(time, this.#get(index, START)) : time;
  }

  #get(index: number, column: number): number {
    return this.#values[index * WIDTH + column] as number;
  }

  #weight(index: number): number {
    return this.#get(index, SUM) - (index > 0 ? this.#get(index - 1, SUM) : 0);
  }

  #within(index: number, from: number, to: number): number {
    const start = Math.max(from, this.#get(index, START));
    return this.#weigh(start, Math.min(to, this.#get(index, END)));
  }

  #firstAfter(column: number, time: number): number {
    let low = 0;
    for (let high = this.#length; low < high; ) {
      const middle = (low + high) >>> 1;
      if (this.#get(middle, column) <= time) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
