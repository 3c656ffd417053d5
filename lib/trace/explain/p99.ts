/**
 * The exact 99th percentile, by nearest rank, of a known number of values. It keeps the largest
 * hundredth in a heap, so that no one step takes long, as a sort would.
 */
export class P99 {
  readonly #heap: Float64Array;

  constructor(count: number) {
    this.#heap = new Float64Array(count - Math.ceil((99 * count) / 100) + 1).fill(-Infinity);
  }

  get value(): number {
    return this.#heap[0] as number;
  }

  add(value: number): void {
    if (!(value > this.value)) return;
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
