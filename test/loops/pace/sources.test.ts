import { getEventListeners } from 'node:events';
import { addAbortSignal, PassThrough, Readable, Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { describe, expect, test, vi } from 'vitest';
import { pace } from '../../../lib';
import { VirtualClock } from '../../../lib/testing';
import { itself, play } from './play';

/** Each gives its items, and then has nothing more to give but stays open. */
const OPEN_SOURCES = {
  'a Node stream'(items) {
    const source = new PassThrough({ objectMode: true });
    for (const item of items) source.write(item);
    return { source, closed: () => source.destroyed };
  },
  'a web stream'(items) {
    let closed = false;
    const source = new ReadableStream({
      start: (controller) => items.map((item) => controller.enqueue(item)),
      cancel() {
        closed = true;
      },
    });
    return { source, closed: () => closed && !source.locked };
  },
  'an iterator of promises'(items) {
    let closed = false;
    const source = {
      [Symbol.iterator]: () => source,
      next: () => ({ value: items.length > 0 ? items.shift() : new Promise(() => {}) }),
      return() {
        closed = true;
      },
    };
    return { source, closed: () => closed };
  },
  'an async iterator'(items) {
    let closed = false;
    const source = {
      [Symbol.asyncIterator]: () => source,
      next: async () => (items.length > 0 ? { value: items.shift() } : new Promise(() => {})),
      async return() {
        closed = true;
      },
    };
    return { source, closed: () => closed };
  },
};

describe.each(Object.entries(OPEN_SOURCES))('%s is closed', (_name, open) => {
  test('by leaving the loop', async () => {
    const { source, closed } = open([0, 10]);
    expect(await play(source, { timeOf: itself }, () => 'break').ended).toBeUndefined();
    expect(closed()).toBe(true);
  });

  test('by an error in timeOf', async () => {
    const { source, closed } = open(['0']);
    expect(await play(source, { timeOf: itself }).ended).toBeInstanceOf(TypeError);
    expect(closed()).toBe(true);
  });

  test('by a signal that has already aborted', async () => {
    const { source, closed } = open([0]);
    const { clock, log, ended } = play(source, { timeOf: itself, signal: AbortSignal.abort() });
    await clock.runFor(0);
    expect([(await ended).name, log, closed()]).toEqual(['AbortError', [], true]);
  });

  describe.each([
    ['a wait', [0, 1000]],
    ['a read', [0]],
  ])('during %s', (_when, items) => {
    test.each(['abort', 'return'])('by %s', async (how) => {
      const { source, closed } = open([...items]);
      const controller = new AbortController();
      const { signal } = controller;
      const { clock, paced, log, ended } = play(source, { timeOf: itself, signal });
      await clock.runFor(5);
      if (how === 'abort') controller.abort('why');
      else await paced.return();
      expect((await ended)?.cause).toBe(how === 'abort' ? 'why' : undefined);
      expect(clock.pending).toBe(0);
      await clock.runFor(2000);
      expect([log, closed(), getEventListeners(signal, 'abort')]).toEqual([[[0, 0]], true, []]);
      expect(await paced.next()).toEqual({ done: true, value: undefined });
    });
  });
});

test('an abort in the loop’s body closes a generator, and no item follows', async () => {
  let closed = false;
  function* chord() {
    try {
      yield* [0, 0, 0];
    } finally {
      closed = true;
    }
  }
  const controller = new AbortController();
  const options = { timeOf: itself, signal: controller.signal };
  const { log, ended } = play(chord(), options, () => controller.abort());
  expect([(await ended).code, log.length, closed]).toEqual(['ABORT_ERR', 1, true]);
});

test.each([
  ['a generator', itself],
  [
    'an async generator',
    async function* (items) {
      yield* items;
    },
  ],
  ['a Node stream', (items) => Readable.from(items)],
  ['a web stream', (items) => ReadableStream.from(items)],
])('an abort from inside %s closes it', async (_name, wrap) => {
  let closed = false;
  const controller = new AbortController();
  function* source() {
    try {
      yield 0;
      controller.abort();
      for (;;) yield 10;
    } finally {
      closed = true;
    }
  }
  const { clock, log, ended } = play(wrap(source()), { timeOf: itself, signal: controller.signal });
  await clock.runFor(100);
  expect([(await ended).name, closed]).toEqual(['AbortError', true]);
  expect(log.flat()).not.toContain(10);
});

test.each([
  ['before the first read', null],
  ['while it is silent', 5],
])('a stream behind a generator is closed by addAbortSignal %s', async (_name, abortAt) => {
  async function* between(chunks) {
    yield* chunks;
  }
  const { source, closed } = OPEN_SOURCES['a Node stream']([0]);
  const controller = new AbortController();
  const { signal } = controller;
  const items = between(
    addAbortSignal(
      signal,
      source.on('error', () => {}),
    ),
  );
  if (abortAt === null) controller.abort();
  const { clock, ended } = play(items, { timeOf: itself, signal });
  await clock.runFor(abortAt ?? 0);
  controller.abort();
  expect([(await ended).name, closed()]).toEqual(['AbortError', true]);
});

test('a source that has ended is not closed by an abort while its last items play', async () => {
  const source = [20][Symbol.iterator]();
  source.return = vi.fn();
  const controller = new AbortController();
  const options = { durationOf: itself, leadMs: 60, signal: controller.signal };
  const { clock, paced, ended } = play(source, options);
  await clock.runFor(15);
  controller.abort();
  expect([(await ended).name, paced.playedMs, clock.pending]).toEqual(['AbortError', 15, 0]);
  expect(source.return).not.toHaveBeenCalled();
});

test('a source’s own error reaches the loop', async () => {
  const { source } = OPEN_SOURCES['a Node stream']([0]);
  const { clock, ended } = play(source, { timeOf: itself });
  await clock.runFor(1);
  const error = new Error('planted');
  source.destroy(error);
  expect(await ended).toBe(error);
});

test('a source that ends is let go, and so is the signal', async () => {
  const source = Readable.toWeb(Readable.from([0, 0]));
  const { signal } = new AbortController();
  const { log, ended } = play(source, { timeOf: itself, signal });
  await ended;
  expect([log.length, source.locked, getEventListeners(signal, 'abort')]).toEqual([2, false, []]);
});

describe('in a stream pipeline', () => {
  function run(items, onWrite = () => {}) {
    const clock = new VirtualClock();
    const times = [];
    const source = Readable.from(items);
    const sink = new Writable({
      objectMode: true,
      write(_item, _encoding, done) {
        times.push(clock.now());
        done(onWrite());
      },
    });
    const paced = (chunks, { signal }) => pace(chunks, { durationOf: itself, clock, signal });
    return { clock, times, source, ended: pipeline(source, paced, sink).catch(itself) };
  }

  test('each chunk is written at its time', async () => {
    const { clock, times, ended } = run([20, 10, 20]);
    await clock.runFor(100);
    expect([await ended, times]).toEqual([undefined, [0, 20, 30]]);
  });

  test('a bad duration is the error that the pipeline reports', async () => {
    expect((await run(['20', 20]).ended).message).toMatch(/durationOf for item 0/);
  });

  test('an error downstream ends it, and leaves no wait', async () => {
    const error = new Error('planted');
    const { clock, source, ended } = run([1e6, 1e6, 1e6], () => error);
    expect([await ended, source.destroyed, clock.pending]).toEqual([error, true, 0]);
  });
});
