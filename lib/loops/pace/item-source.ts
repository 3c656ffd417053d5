// One way to read and close everything that `pace()` takes.

import { typeError } from '../../base/errors';

/** The part of a web `ReadableStream` that is used. Not every browser makes one async iterable. */
export interface WebStream<T> {
  getReader(): {
    read(): Promise<{ done: boolean; value?: T | undefined }>;
    cancel(): Promise<void>;
    releaseLock(): void;
  };
}

export type Items<T> = AsyncIterable<T> | Iterable<T | PromiseLike<T>> | WebStream<T>;

export interface ItemSource<T> {
  next(): Promise<IteratorResult<T>>;
  /** Ends a source that has not ended by itself. Does not wait for a read that is in progress. */
  close(): Promise<void>;
}

export function openSource<T>(items: Items<T>): ItemSource<T> {
  const object = Object(items);
  if (typeof object.getReader === 'function') return readWebStream(object);
  if (typeof object[Symbol.asyncIterator] === 'function') return readAsync(object);
  if (typeof object[Symbol.iterator] === 'function') return readSync(object);
  throw typeError('items', 'an iterable, an async iterable or a stream', items);
}

function readSync<T>(items: Iterable<T | PromiseLike<T>>): ItemSource<T> {
  const iterator = items[Symbol.iterator]();
  return {
    async next() {
      const result = iterator.next();
      return result.done ? result : { done: false, value: await result.value };
    },
    close: async () => void iterator.return?.(),
  };
}

function readAsync<T>(items: AsyncIterable<T> & { destroy?: () => void }): ItemSource<T> {
  const iterator = items[Symbol.asyncIterator]();
  let state: 'unread' | 'reading' | 'idle' = 'unread';
  return {
    async next() {
      state = 'reading';
      const result = await iterator.next();
      state = 'idle';
      return result;
    },
    async close() {
      // A Node stream's iterator closes the stream only if `return()` comes between two reads. At
      // any other time we have to destroy the stream ourselves.
      if (state !== 'idle' && 'pipe' in items) items.destroy?.();
      const closed = Promise.resolve(iterator.return?.());
      // A generator returns only after the read in progress, which may never end.
      if (state === 'reading') closed.catch(() => {});
      else await closed;
    },
  };
}

function readWebStream<T>(stream: WebStream<T>): ItemSource<T> {
  const reader = stream.getReader();
  return {
    async next() {
      const result = await reader.read();
      if (result.done) reader.releaseLock();
      return result as IteratorResult<T>;
    },
    close: () => reader.cancel().finally(() => reader.releaseLock()),
  };
}
