// Tells a virtual clock of the promises that loops' callbacks return, so that it can wait for them.

type Watcher = (promise: PromiseLike<unknown>) => void;

let watcher: Watcher | undefined;

/**
 * Tells the watcher of a promise, if there is a watcher, and returns the promise that the caller
 * should use from then on. The watcher is given a separate promise. An async stack trace ends at
 * any promise that two things wait for, and `stop()` needs those traces whole.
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
