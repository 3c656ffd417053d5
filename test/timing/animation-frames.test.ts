import { afterEach, expect, test, vi } from 'vitest';
import { limitAnimationFrames } from '../../lib/timing';
import { expectRefusals, limitFrames, near, R, seeded, sum, times } from './support';

afterEach(() => vi.unstubAllGlobals());

/** Limits the animation frames of a fake page, which `run` delivers. */
function setUp(options, { refreshRate = 60, jitterMs = 0, callback } = {}) {
  const requests = new Map();
  let lastRequest = 0;
  vi.stubGlobal('requestAnimationFrame', (receiver) => {
    requests.set(++lastRequest, receiver);
    return lastRequest;
  });
  vi.stubGlobal('cancelAnimationFrame', (request) => requests.delete(request));
  let frames = [];
  const handle = limitAnimationFrames(options, (frame) => {
    frames.push(frame);
    return callback?.(frame);
  });

  const random = seeded();
  let vblank = 100;
  /** Returns the frames that the limiter let through. A hidden page gets no animation frames. */
  const run = (seconds, { hidden = false } = {}) => {
    frames = [];
    for (const end = vblank + Math.round(seconds * refreshRate); vblank < end; vblank++) {
      const time = (vblank * 1000) / refreshRate + (2 * random() - 1) * jitterMs;
      for (const [request, receiver] of hidden ? [] : [...requests]) {
        requests.delete(request);
        receiver(time);
      }
    }
    return frames;
  };
  return { handle, run, requests };
}

const refreshesIn = (frames, refreshRate) =>
  new Set(frames.map(({ deltaMs }) => Math.round((deltaMs * refreshRate) / 1000)));

test.each([
  [60, 144],
  [45, 60],
  [30, 60],
  [1, 60],
])('%d fps on %d Hz is the average, at most half a refresh early', (fps, refreshRate) => {
  const { handle, run } = setUp({ fps }, { refreshRate });
  const frames = run(20);
  expect(Math.abs(frames.length - 20 * fps)).toBeLessThanOrEqual(1);
  for (const { time, deadline } of frames) {
    expect(Math.abs(time - deadline)).toBeLessThan(500 / refreshRate + 1e-6);
  }
  expect(handle.stats()).toMatchObject({ skipped: 0, misses: { blocked: 0 } });
  expect(handle.stats().fps).toBeCloseTo(fps, 1);
});

test.each([
  ['down', 60, 144, 3],
  ['up', 60, 144, 2],
  ['down', 60, 60.05, 1],
  ['up', 30, 59.94, 2],
  ['up', 200, 60, 1],
])('snap %s makes %d fps on %d Hz an even %d refreshes', (snap, fps, refreshRate, refreshes) => {
  const { handle, run } = setUp({ fps, snap }, { refreshRate, jitterMs: 0.2 });
  run(0.1);
  const frames = run(30);
  expect(refreshesIn(frames, refreshRate)).toEqual(new Set([refreshes]));
  expect(handle.effectiveFps).toBeCloseTo(refreshRate / refreshes, 0);
  for (const { stepMs } of frames) expect((stepMs * refreshRate) / 1000).toBeCloseTo(refreshes, 1);
  expect(Math.abs(sum(frames.map(({ stepMs, deltaMs }) => stepMs - deltaMs)))).toBeLessThan(2);
});

test.each([
  [60, 60, 'none'],
  [60, 59.94, 'none'],
  [60, 60, 'down'],
  [Infinity, 60, 'down'],
  [144, 60, 'none'],
])('%d fps on a jittery %d Hz drops nothing with snap %s', (fps, refreshRate, snap) => {
  const { run } = setUp({ fps, snap }, { refreshRate, jitterMs: snap === 'none' ? 2 : 1 });
  expect(run(100)).toHaveLength(Math.round(100 * refreshRate));
});

test.each([5, 5.007, 5.014, 5.021])(
  'a window hidden for %d s returns without a burst',
  (hidden) => {
    const { handle, run } = setUp({ fps: 30 }, { refreshRate: 144 });
    run(1);
    run(hidden, { hidden: true });
    const [first, ...rest] = run(1);
    expect(first.skipped).toBeGreaterThan(148);
    expect(refreshesIn(rest, 144)).toEqual(new Set([4, 5]));
    expect(handle.stats().misses.blocked).toBe(1);
  },
);

test('follows fps and caps at once', () => {
  const { handle, run } = setUp({ fps: 60 }, { refreshRate: 120 });
  run(1);
  handle.setCap('battery', 20);
  expect([run(1).length, handle.fps, handle.effectiveFps]).toEqual([20, 60, 20]);
  handle.setCap('battery', null);
  handle.fps = 40;
  expect(refreshesIn(run(1).slice(1), 120)).toEqual(new Set([3]));
});

test('paused time is in no delta, and stop is final', () => {
  const { handle, run, requests } = setUp({ fps: 30 });
  run(1);
  handle.pause();
  expect([handle.state, requests.size, run(1)]).toEqual(['paused', 0, []]);
  handle.resume();
  handle.resume();
  expect(refreshesIn(run(1), 60)).toEqual(new Set([2]));
  handle.stop();
  handle.resume();
  expect([handle.state, requests.size, run(1)]).toEqual(['stopped', 0, []]);
});

test.each([
  [60, 'none'],
  [30, 'none'],
  [30, 'down'],
  [Infinity, 'none'],
])('at %d fps with snap %s, a pause that misses no refresh loses no frame', (fps, snap) => {
  const blink = (handle) => {
    handle.pause();
    handle.resume();
  };
  const inside = setUp({ fps, snap }, { callback: () => blink(inside.handle) });
  expect(inside.run(2)).toHaveLength(2 * Math.min(fps, 60));

  const between = setUp({ fps, snap });
  const frames = times(120, () => {
    blink(between.handle);
    return between.run(1 / 60);
  });
  expect(frames.flat()).toHaveLength(2 * Math.min(fps, 60));
});

test.each(['none', 'down'])('a pause in the first frame is in no step, with snap %s', (snap) => {
  const { handle, run } = setUp({ fps: 60, snap });
  run(1 / 60);
  handle.pause();
  run(3);
  handle.resume();
  expect(run(1).map(({ stepMs }) => stepMs)).toEqual(near(Array(60).fill(R)));
});

test.each(['none', 'down'])('resume() keeps the time that was left, with snap %s', (snap) => {
  const { handle, run } = setUp({ fps: 2, snap });
  run(1 / 60);
  const frames = times(25, () => {
    const played = run(0.4);
    handle.pause();
    run(1);
    handle.resume();
    return played;
  });
  expect(frames.flat().map(({ stepMs }) => stepMs)).toEqual(near(Array(20).fill(500)));
});

test('a frame is a miss only if the host left out a refresh', () => {
  const stamps = times(300, (n) => (n * 1000) / 144).filter((_, n) => n < 200 || n > 205);
  const { frames, handle } = limitFrames({ fps: 60 }, stamps);
  expect(frames.map(({ miss }) => miss).filter(Boolean)).toEqual(['blocked']);
  expect(handle.stats().misses).toEqual({ overrun: 0, blocked: 1, wake: 0 });
});

test('a timestamp that goes back gives no negative delta', () => {
  const { frames } = limitFrames({ fps: Infinity }, [100, 96.8, 116, 132]);
  expect(frames.map(({ deltaMs }) => deltaMs)).toEqual([0, 0, 16, 16]);
});

test('snapped steps keep time on a display with no steady refresh', () => {
  const random = seeded();
  let time = 0;
  const stamps = times(3000, () => {
    time += 7 + 18 * random();
    return time;
  });
  const { frames } = limitFrames({ fps: 60, snap: 'down' }, stamps);
  const steps = frames.slice(1).map(({ stepMs }) => stepMs);
  expect(Math.min(...steps)).toBeGreaterThan(0);
  expect(Math.abs(sum(steps) - (frames.at(-1).time - stamps[0]))).toBeLessThan(15);
});

test.each([
  ['requestAnimationFrame', 'cancelAnimationFrame'],
  ['requestVideoFrameCallback', 'cancelVideoFrameCallback'],
])('takes frames from a source with %s, and passes on its detail', (request, cancel) => {
  const source = {
    pending: new Map(),
    [request](receiver) {
      this.pending.set(7, receiver);
      return 7;
    },
    [cancel](id) {
      this.pending.delete(id);
    },
  };
  const details = [];
  const handle = limitAnimationFrames({ fps: 45, source }, (_, detail) => details.push(detail));
  times(6, (n) => source.pending.get(7)((n * 1000) / 90, `pose ${n}`));
  handle.stop();
  expect([details, source.pending.size]).toEqual([['pose 0', 'pose 2', 'pose 4'], 0]);
});

test('a signal stops it, from inside a frame too', () => {
  const controller = new AbortController();
  const callback = () => controller.abort();
  expect(setUp({ fps: 60, signal: controller.signal }, { callback }).run(1)).toHaveLength(1);
  expect(setUp({ fps: 60, signal: controller.signal }).run(1)).toHaveLength(0);
});

test('an error goes to onError, and without one stops the loop and is uncaught', () => {
  const error = new Error('draw failed');
  const callback = () => {
    throw error;
  };
  const onError = vi.fn();
  const frames = setUp({ fps: 30, onError }, { callback }).run(0.1);
  expect(onError.mock.calls).toEqual([0, 1, 2].map((n) => [error, frames[n]]));

  const raised = [];
  vi.stubGlobal('queueMicrotask', (task) => raised.push(task));
  expect(setUp({ fps: 30 }, { callback }).run(1)).toHaveLength(1);
  expect(raised[0]).toThrow(error);
});

test('frames of an async callback never overlap', async () => {
  const onError = vi.fn();
  const { run } = setUp({ fps: 60, onError }, { callback: () => Promise.reject(new Error('no')) });
  expect(run(0.1)).toHaveLength(1);
  await vi.waitFor(() => expect(onError).toHaveBeenCalled());
  expect(run(0.1)[0].deltaMs).toBeCloseTo(6 * R);
});

test('bad input is a clear error that changes nothing', () => {
  expect(() => limitAnimationFrames({ fps: 60 }, () => {})).toThrow(/no requestAnimationFrame/);
  expect(() => limitAnimationFrames({ fps: 60 })).toThrow(/callback must be a function/);
  expect(() => setUp({ fps: 60, snap: 'even' })).toThrow(/snap must be one of/);
  for (const source of [null, {}, 'video', () => 1]) {
    expect(() => setUp({ fps: 60, source })).toThrow(/source must be an object with request/);
  }
  expectRefusals('fps', (fps) => setUp({ fps }));
  const { handle } = setUp({ fps: 60 });
  expectRefusals('fps', (fps) => Object.assign(handle, { fps }));
  expect(handle.effectiveFps).toBe(60);
});

test('the handle has a name, which must be a string', () => {
  expect(setUp({ fps: 30, name: 'preview' }).handle.name).toBe('preview');
  expect(setUp({ fps: 30 }).handle.name).toBeUndefined();
  expect(() => setUp({ fps: 30, name: 7 })).toThrow('name must be a string; got 7');
});

test('counts() has the totals of stats(), beyond its window', () => {
  const { handle, run } = setUp({ fps: 60, statsWindow: 4 });
  const frames = run(1).length + run(0.1, { hidden: true }).length + run(1).length;
  expect(handle.counts()).toEqual({
    frames,
    skipped: 6,
    misses: { overrun: 0, blocked: 1, wake: 0 },
  });
  expect(handle.stats()).toMatchObject(handle.counts());
});

test('using stops it at the end of the block', () => {
  const { handle, run, requests } = setUp({ fps: 30 });
  {
    using _handle = handle;
    expect(run(1)).not.toEqual([]);
  }
  expect([handle.state, requests.size, run(1)]).toEqual(['stopped', 0, []]);
});
