// Each scenario runs on Node's own timers and on ours, and must give the same result. None depends
// on how long anything takes.

import { AsyncLocalStorage } from 'node:async_hooks';
import * as nodeTimers from 'node:timers';
import { promisify } from 'node:util';
import { describe, expect, test, vi } from 'vitest';
import * as ourTimers from '../../../lib/loops/timers';
import { runScript } from '../../support/run-node';

const HELD_UP = 75;

describe.each([
  ['node:timers', nodeTimers],
  ['frame-pacer/timers', ourTimers],
])('%s', (name, { setTimeout, setInterval, clearTimeout, clearInterval }) => {
  const pass = (ms = 10) => new Promise((resolve) => setTimeout(resolve, ms));
  const inProcess = (body, env = {}) =>
    runScript(`const { setTimeout, setInterval, clearInterval } = require('${name}'); ${body}`, {
      env,
    });

  test.each([setTimeout, setInterval])(
    '%o passes its arguments, and itself as this',
    async (set) => {
      const callback = vi.fn(() => clearTimeout(timer));
      const timer = set(callback, 1, 'a', undefined, 3, [4]);
      await pass();
      expect(callback.mock.calls).toEqual([['a', undefined, 3, [4]]]);
      expect(callback.mock.contexts[0]).toBe(timer);
    },
  );

  test.each(['code', undefined, null, {}])('a callback of %o is a TypeError', (callback) => {
    for (const set of [setTimeout, setInterval]) {
      expect(() => set(callback, 1)).toThrow(
        expect.objectContaining({ name: 'TypeError', code: 'ERR_INVALID_ARG_TYPE' }),
      );
    }
  });

  test.each([undefined, null, 0, -5, Number.NaN, 'soon', '2', {}])(
    'a delay of %o fires soon, but after the microtasks',
    async (delay) => {
      const callback = vi.fn();
      setTimeout(callback, delay);
      await new Promise(process.nextTick);
      expect(callback).not.toHaveBeenCalled();
      await pass();
      expect(callback).toHaveBeenCalledOnce();
    },
  );

  test('equal delays fire in order, with ticks and microtasks after each', async () => {
    const log = [];
    const indexes = Array.from({ length: 300 }, (_, index) => index);
    for (const index of indexes) {
      setTimeout(() => {
        log.push(`timer ${index}`);
        Promise.resolve().then(() => log.push(`microtask ${index}`));
        process.nextTick(() => log.push(`tick ${index}`));
      }, 2);
    }
    await pass();
    expect(log).toEqual(indexes.flatMap((n) => [`timer ${n}`, `tick ${n}`, `microtask ${n}`]));
  });

  test.each([
    ['clearTimeout', (timer) => clearTimeout(timer)],
    ['clearInterval', (timer) => clearInterval(timer)],
    ['its id', (timer) => clearTimeout(+timer)],
    ['its id as a string', (timer) => clearTimeout(`${timer}`)],
    ['close()', (timer) => expect(timer.close()).toBe(timer)],
    ['dispose', (timer) => timer[Symbol.dispose]()],
    ['Node’s clearTimeout', (timer) => nodeTimers.clearTimeout(timer)],
    ['our clearTimeout', (timer) => ourTimers.clearTimeout(timer)],
    ['our clearTimeout and its id', (timer) => ourTimers.clearTimeout(+timer)],
  ])('%s cancels a timer for good', async (_how, cancel) => {
    const callback = vi.fn();
    for (const timer of [setTimeout(callback, 1), setInterval(callback, 1)]) {
      cancel(timer);
      cancel(timer);
      timer.refresh();
    }
    await pass();
    expect(callback).not.toHaveBeenCalled();
  });

  test('clearing what is no timer does nothing', () => {
    for (const value of [undefined, null, 0, -1, 'x', {}, 2 ** 50]) {
      expect(clearTimeout(value)).toBeUndefined();
    }
  });

  test('a timer can cancel another that is due at the same time', async () => {
    const callback = vi.fn();
    setTimeout(() => clearTimeout(second), 1);
    const second = setTimeout(callback, 1);
    await pass();
    expect(callback).not.toHaveBeenCalled();
  });

  test('an interval repeats until its own callback clears it', async () => {
    const callback = vi.fn(() => callback.mock.calls.length === 3 && clearInterval(+timer));
    const timer = setInterval(callback, 1);
    await vi.waitUntil(() => callback.mock.calls.length >= 3, 20_000);
    await pass();
    expect(callback).toHaveBeenCalledTimes(3);
  });

  test('ids are whole numbers, stable and distinct', () => {
    const [first, second] = [setTimeout(() => {}), setTimeout(() => {})];
    expect(+first).toSatisfy(Number.isSafeInteger);
    expect(+first).toBe(+first);
    expect(+first).not.toBe(+second);
  });

  test('refresh() puts a timer behind a later one', async () => {
    const log = [];
    const first = setTimeout(() => log.push('first'), 2);
    setTimeout(() => log.push('second'), 2);
    expect(first.refresh()).toBe(first);
    await pass();
    expect(log).toEqual(['second', 'first']);
  });

  test('refresh() revives a timer that has fired, from inside its callback too', async () => {
    const callback = vi.fn(() => callback.mock.calls.length === 1 && timer.refresh());
    const timer = setTimeout(callback, 1);
    await pass().then(pass);
    expect(callback).toHaveBeenCalledTimes(2);
    timer.refresh();
    await pass();
    expect(callback).toHaveBeenCalledTimes(3);
  });

  test('ref() and unref() chain, do not count, and outlast the timer', () => {
    const timer = setTimeout(() => {}, 1);
    expect(timer.hasRef()).toBe(true);
    expect(timer.unref().unref().ref().hasRef()).toBe(true);
    expect(timer.ref().unref().refresh().close().hasRef()).toBe(false);
  });

  test('a callback runs in the async context that started its timer', async () => {
    const storage = new AsyncLocalStorage();
    const seen = [];
    const look = () => seen.push(storage.getStore());
    const timer = storage.run('a', () => setTimeout(look, 1));
    const interval = storage.run('c', () => setInterval(() => look() && interval.close(), 1));
    setTimeout(look, 1);
    await pass();
    storage.run('d', () => timer.refresh());
    await pass();
    expect(seen).toEqual(['a', 'c', undefined, 'd']);
  });

  test('util.promisify gives a promise of the value, which a signal can abort', async () => {
    const wait = promisify(setTimeout);
    expect(await wait(1, 'value')).toBe('value');
    await expect(wait(1e6, 0, { signal: AbortSignal.abort() })).rejects.toMatchObject({
      name: 'AbortError',
    });
  });

  test('only a timer with a ref keeps the process alive, but one without still fires', async () => {
    const result = await inProcess(`
      setInterval(() => {}, 1).unref();
      setTimeout(() => console.log('never'), 1e6).unref();
      setTimeout(() => console.log('unref'), 1).unref();
      setTimeout(() => console.log('ref'), 30).unref().ref();`);
    expect(result).toMatchObject({ code: 0, stdout: 'unref\nref\n', stderr: '' });
  });

  test('an error is uncaught: it ends the process, unless a handler lets all go on', async () => {
    const run = () =>
      inProcess(`
        let calls = 0;
        const handler = (error, origin) => console.log(error.message, origin);
        process.on('uncaughtException', handler);
        clearInterval(setInterval(() => {}, 1));
        const began = performance.now();
        setInterval(() => {
          if (++calls === 3) process.off('uncaughtException', handler);
          throw new Error('call ' + calls);
        }, 1);
        setTimeout(() => console.log('other'), 1);
        if (performance.now() - began >= 1) process.exit(${HELD_UP});`);
    // If the two timers were set a whole period apart, the second call is rightly before the other.
    let result = await run();
    for (let tries = 0; result.code === HELD_UP && tries < 20; tries++) result = await run();
    expect(result).toMatchObject({
      code: 1,
      stdout: 'call 1 uncaughtException\nother\ncall 2 uncaughtException\n',
      stderr: expect.stringContaining('Error: call 3'),
    });
  });

  test.each([{}, { FRAME_PACER_WAKER: 'thread' }, { FRAME_PACER_BACKEND: 'js' }])(
    'a callback runs in its domain and no other, which takes its error, with %o',
    async (env) => {
      const script = `
      for (const name of ['a', 'b']) {
        const domain = Object.assign(require('node:domain').create(), { name });
        domain.on('error', (error) => console.log(name, 'took', error.message));
        domain.run(() => setTimeout(() => { throw new Error(process.domain.name); }, 1));
      }
      setTimeout(() => console.log(process.domain?.name), 20);`;
      const result = await inProcess(script, env);
      expect(result).toMatchObject({ code: 0, stdout: 'a took a\nb took b\nundefined\n' });
    },
  );

  test('a callback’s own apply and call are not used', async () => {
    const ran = vi.fn();
    setTimeout(
      Object.assign(() => ran(), { apply: null, call: null }),
      1,
      'argument',
    );
    await pass();
    expect(ran).toHaveBeenCalledOnce();
  });

  test('promisified, it ignores unknown options, but refuses bad ones', async () => {
    const wait = promisify(setTimeout);
    expect(await wait(1, 'value', { retries: 3 })).toBe('value');
    for (const options of [null, 5, { ref: 1 }, { signal: {} }]) {
      await expect(wait(1, 0, options)).rejects.toMatchObject({ code: 'ERR_INVALID_ARG_TYPE' });
    }
  });

  test.each([
    ['as they are', ''],
    ['wrapped', 'const inner = clearTimeout; globalThis.clearTimeout = (timer) => inner(timer);'],
  ])('made the globals, %s, they clear what is no timer and what came before', async (_, wrap) => {
    const result = await runScript(`
      const before = setTimeout(() => console.log('never'), 1);
      Object.assign(globalThis, require('${name}'));
      ${wrap}
      for (const timer of [undefined, null, 7e6, {}, before]) clearTimeout(timer);
      setTimeout(() => console.log('fired'), 5);`);
    expect(result).toMatchObject({ code: 0, stdout: 'fired\n', stderr: '' });
  });
});
