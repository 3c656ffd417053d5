/** A long job that yields often, so that it can run in the short gaps between frames. */
export type Steps<Result> = Generator<undefined, Result>;

/** A walk over rows that does little with each yields after this many. */
export const ROWS_PER_STEP = 32;

export function finish<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/** A merge sort, because one call of `sort` on thousands of loops would hold the thread. */
export function* sorted<Item>(items: Item[], order: (a: Item, b: Item) => number): Steps<Item[]> {
  if (items.length <= ROWS_PER_STEP) return items.sort(order);
  const left = yield* sorted(items.slice(0, items.length >> 1), order);
  const right = yield* sorted(items.slice(items.length >> 1), order);
  for (let at = 0, taken = 0; at < items.length; at++) {
    const [a, b] = [left[taken], right[at - taken]];
    const isLeft = a !== undefined && (b === undefined || order(a, b) <= 0);
    items[at] = (isLeft ? left[taken++] : b) as Item;
    if (at % ROWS_PER_STEP === 0) yield;
  }
  return items;
}
