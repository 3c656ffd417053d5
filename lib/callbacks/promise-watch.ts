// Tells a virtual clock of the promises that loops' callbacks return, so that it can wait for them.

type Watcher = (promise: PromiseLike<unknown>) => void;

let watcher: Watcher | undefined;

/** Returns its argument. */
export function announcePromise<T>(promise: Promise<T>): Promise<T> {
  watcher?.(promise);
  return promise;
}

/** Calls `run`, and gives `onPromise` each promise that is announced meanwhile or that it returns. */
export function watchPromises(run: () => unknown, onPromise: Watcher): void {
  watcher = onPromise;
  try {
    const result = run() as PromiseLike<unknown> | undefined;
    if (typeof result?.then === 'function') onPromise(result);
  } finally {
    watcher = undefined;
  }
}
