// The policy is tested on the scripted back end, so that one has to behave as the real ones do.

import { setTimeout as realDelay } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { loadAddon } from '../../lib/platform/node/addon';
import { JsBackend } from '../../lib/platform/node/js-backend';
import { NativeBackend } from '../../lib/platform/node/native-backend';
import { ScriptedBackend } from '../../sim/os/scripted-backend';

function native(forceThread) {
  const module = { exports: {} };
  const { path } = loadAddon();
  process.dlopen(module, path);
  return new NativeBackend(module.exports, path, forceThread);
}

const BACK_ENDS = {
  scripted: () => new ScriptedBackend(),
  native: () => native(false),
  'native, with a waker thread': () => native(true),
  JavaScript: () => new JsBackend('a test'),
};

function publicMembers(object) {
  return [object, Object.getPrototypeOf(object)].flatMap(Object.getOwnPropertyNames);
}

describe.each(Object.keys(BACK_ENDS))('the %s back end', (name) => {
  function open() {
    const backend = BACK_ENDS[name]();
    const wakes = [];
    backend.onWake(() => wakes.push(backend.now()));
    onTestFinished(() => backend.cancelWake());
    const pass = (ms) => backend.runFor?.(ms) ?? realDelay(ms);
    const nextWake = async () => {
      for (const seen = wakes.length; wakes.length === seen; ) await pass(1);
    };
    return { backend, wakes, pass, nextWake };
  }

  test('has every member of the native one, and reports the same fields', () => {
    const [{ backend }, model] = [open(), native(false)];
    expect(publicMembers(backend)).toEqual(expect.arrayContaining(publicMembers(model)));
    expect(Object.keys(backend.info()).sort()).toEqual(Object.keys(model.info()).sort());
    expect(backend.setPriority('normal')).toEqual({ applied: true, reason: null });
  });

  test('spins up to a time, counts that as busy, and is not set back by a time past', () => {
    const { backend } = open();
    const began = backend.now();
    const busyBefore = began - backend.idle.idleTime;
    expect(backend.spinUntil(began + 2)).toBeGreaterThanOrEqual(began + 2);
    backend.spinUntil(began - 100);
    backend.sleepUntil(began - 100);
    expect(backend.now()).toBeGreaterThanOrEqual(began + 2);
    expect(backend.now() - backend.idle.idleTime - busyBefore).toBeGreaterThan(1.9);
  });

  test('wakes once for a time past, and never from inside the call', async () => {
    const { backend, wakes, pass, nextWake } = open();
    backend.wakeAt(backend.now() - 1);
    await Promise.resolve();
    expect(wakes).toEqual([]);
    await nextWake();
    await pass(10);
    expect(wakes).toHaveLength(1);
  });

  test('says nothing of a decoy, and goes on to the wake after it', async () => {
    const { backend, wakes, pass, nextWake } = open();
    backend.wakeAt(backend.now());
    await nextWake();
    const time = backend.now() + 30;
    backend.wakeAt(time, time - 29);
    await nextWake();
    await pass(10);
    expect(wakes).toHaveLength(2);
    // Node's own timers can end a millisecond or two early.
    expect(wakes[1]).toBeGreaterThan(time - 5);
  });

  test('keeps only the last request, and none once that is cancelled', async () => {
    const { backend, wakes, pass, nextWake } = open();
    backend.wakeAt(backend.now() + 1e7);
    backend.wakeAt(backend.now() + 1);
    await nextWake();
    for (const withdraw of [
      () => backend.wakeAt(backend.now() + 1e7),
      () => backend.cancelWake(),
    ]) {
      const time = backend.now() + 20;
      backend.wakeAt(time);
      withdraw();
      // If the thread lost its core until then, the wake may already be on its way.
      const inTime = backend.now() < time;
      const seen = wakes.length;
      await pass(30);
      if (inTime) expect(wakes).toHaveLength(seen);
    }
  });
});
