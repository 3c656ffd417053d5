// Lets any number of waits share one listener on an `AbortSignal`. With a listener each, Node would
// warn from the eleventh on, and adding or removing one would take time in proportion to their
// number.

const watchers = new WeakMap<AbortSignal, { callbacks: Set<() => void>; listener(): void }>();

/** Calls back when `signal` aborts, or at once if it has. The callback must not throw. */
export function watchAbort(signal: AbortSignal | undefined, callback: () => void): void {
  if (!signal) return;
  if (signal.aborted) {
    callback();
    return;
  }
  let watcher = watchers.get(signal);
  if (!watcher) {
    const callbacks = new Set<() => void>();
    const listener = (): void => {
      for (const each of callbacks) {
        unwatchAbort(signal, each);
        each();
      }
    };
    watcher = { callbacks, listener };
    watchers.set(signal, watcher);
    signal.addEventListener('abort', listener);
  }
  watcher.callbacks.add(callback);
}

export function unwatchAbort(signal: AbortSignal | undefined, callback: () => void): void {
  const watcher = signal && watchers.get(signal);
  if (!signal || !watcher?.callbacks.delete(callback) || watcher.callbacks.size > 0) return;
  watchers.delete(signal);
  signal.removeEventListener('abort', watcher.listener);
}
