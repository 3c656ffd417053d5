// Tells a virtual clock of the promises that loops' callbacks return, so that it can wait for them.

type Watcher = (promise: PromiseLike<unknown>) => void;

let watcher: Watcher | undefined;

/**
 * Returns the promise to go on with. The watcher gets one of its own, because an async stack trace
 * ends at a promise that two things wait for, and `stop()` reads such traces.
 */
export function announcePromise<T>(promise: Promise<T>): Promise<T> {
  return watcher ? announceTo(watcher, promise) : promise;
}

function announceTo<T>(watcher: Watcher, promise: Promise<T>): Promise<T> {
  let settled!: () => void;
  watcher(
    new Promise<void>((resolve) => {
      settled = resolve;
    }),
  );
  return promise.finally(settled);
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
