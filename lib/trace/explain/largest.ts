/** Keeps the largest few of many values in a heap. Unlike a sort, it has no one long step. */
export class Largest {
  readonly #heap: Float64Array;

  constructor(size: number) {
    this.#heap = new Float64Array(size).fill(-Infinity);
  }

  /** Once it has been given `count` values, its `least` is their P99, by nearest rank. */
  static forP99(count: number): Largest {
    return new Largest(count - Math.ceil((99 * count) / 100) + 1);
  }

  get least(): number {
    return this.#heap[0] as number;
  }

  /** Given the same values again, the returned test says yes to exactly those that were kept. */
  isKept(): (value: number) => boolean {
    const { least } = this;
    let ties = this.#heap.filter((value) => value === least).length;
    return (value) => value > least || (value === least && ties-- > 0);
  }

  add(value: number): void {
    if (!(value > this.least)) return;
    const heap = this.#heap;
    let at = 0;
    for (let child = 1; child < heap.length; child = 2 * at + 1) {
      if ((heap[child + 1] ?? Infinity) < (heap[child] as number)) child += 1;
      if ((heap[child] as number) >= value) break;
      heap[at] = heap[child] as number;
      at = child;
    }
    heap[at] = value;
  }
}
