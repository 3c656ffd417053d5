import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { CatchUpPacer, MediaClock, now } from '../../lib';
import { VirtualClock } from '../../lib/testing';
import { expectRefusals, near, times } from '../timing/support';

const I = 1000 / 30;

function setUp(options) {
  const clock = new VirtualClock();
  const pacer = new CatchUpPacer({ ...options, clock });
  const frame = (workMs) => {
    clock.advance(workMs);
    return pacer.paceSync();
  };
  return { clock, pacer, frame };
}

const describeFrame = ({ durationMs, late }) => `${+durationMs.toFixed(2)}${late ? '*' : ''}`;

test.each([
  [0, [40, 10], '40 33.33'],
  [1, [40, 10], '40* 26.67'],
  [1, [33.6, 10], '33.6 33.33'],
  [1, [33.7, 10], '33.7* 32.97'],
  [1, [100, 5, 5], '100* 11.11 33.33'],
  [30, [100, 5, 5, 5, 5], '100* 11.11* 11.11* 11.11 33.33'],
])('with a look-back of %d, work of %j lasts %s', async (lookBack, work, durations) => {
  const frames = work.map(setUp({ lookBack }).frame);
  expect(frames.map(describeFrame).join(' ')).toBe(durations);
  expect(frames.map((frame) => frame.syncInterval)).toEqual(frames.map(({ late }) => +!late));

  const { clock, pacer } = setUp({ lookBack });
  const paced = [];
  const game = async () => {
    for (const workMs of work) {
      clock.advance(workMs);
      paced.push(await pacer.pace());
    }
  };
  await Promise.all([game(), clock.runFor(1000)]);
  expect(paced).toEqual(frames);
});

test.each([
  [0, 30, 2, true],
  [1, 30, 2, false],
  [2, 60, 1, false],
  [3, 30, 1, true],
  [4, 30, 1, false],
  [undefined, 30, 1, false],
])('mode %s runs at %d fps with sync interval %d', (mode, fps, syncInterval, catchesUp) => {
  const { pacer, frame } = setUp({ mode });
  expect(pacer.fps).toBeCloseTo(fps);
  expect(frame(1)).toEqual({ durationMs: 1000 / fps, late: false, syncInterval, gameDeltaMs: I });
  expect(frame(50)).toMatchObject({ late: catchesUp, gameDeltaMs: I });
});

test('fps comes from the last 16 frames', () => {
  const { pacer, frame } = setUp();
  frame(100);
  times(15, () => frame(0));
  expect(pacer.fps).toBeCloseTo(16_000 / (100 + 15 * I));
  frame(0);
  expect(pacer.fps).toBeCloseTo(30);
});

test('a requested mode applies at the next frame, and only a new rate is announced', () => {
  const onTargetChange = vi.fn();
  const { pacer, frame } = setUp({ onTargetChange });
  pacer.requestMode(1);
  expect(pacer.mode).toBe(4);
  expect(frame(0).syncInterval).toBe(2);
  pacer.requestMode(2);
  expect(onTargetChange).not.toHaveBeenCalled();
  expect([frame(0).durationMs, frame(0).durationMs, pacer.mode]).toEqual(near([I / 2, I / 2, 2]));
  expect(onTargetChange.mock.calls).toEqual([[60]]);
});

test.each([
  [2, '2'],
  [5000, '5000'],
])('after reset, a frame of %d ms passes unwaited and leaves no history', (workMs, first) => {
  const { pacer, frame } = setUp({ lookBack: 30 });
  frame(500);
  pacer.reset();
  expect([workMs, 0, 0].map(frame).map(describeFrame)).toEqual([first, '33.33', '33.33']);
  expect(pacer.fps).toBeCloseTo(30);
});

test('a reset during a pending pace() frees the frame after it', async () => {
  const { clock, pacer, frame } = setUp({ lookBack: 30 });
  frame(500);
  const pending = pacer.pace();
  pacer.reset();
  await Promise.all([pending, clock.runFor(I / 3)]);
  expect([2, 0].map(frame).map(describeFrame)).toEqual(['2', '33.33']);
  expect(pacer.fps).toBeCloseTo(30);
});

test.each([-5000, 5000])('a jump of its clock by %d ms is in no frame', async (jumpMs) => {
  const base = new VirtualClock();
  const clock = new MediaClock({ clock: base });
  const pacer = new CatchUpPacer({ mode: 3, clock });
  clock.seek(jumpMs);
  const frames = [pacer.paceSync()];
  pacer.pace().then((frame) => frames.push(frame));
  await base.runFor(10);
  clock.seek(clock.now() + jumpMs);
  await base.runFor(I + 0.01);
  expect(frames.map(describeFrame)).toEqual(['33.33', '33.33']);
});

test('pacing inside onTargetChange is refused, and costs the frame nothing', async () => {
  let inner = Promise.resolve();
  const refusal = expect.objectContaining({ code: 'ERR_INVALID_STATE' });
  const { pacer, frame } = setUp({
    onTargetChange() {
      expect(() => pacer.paceSync()).toThrow(refusal);
      inner = pacer.pace();
    },
  });
  pacer.requestMode(2);
  expect(frame(0).durationMs).toBeCloseTo(I / 2);
  await expect(inner).rejects.toEqual(refusal);
});

test('goes on after an onTargetChange that throws', () => {
  const { pacer, frame } = setUp({ onTargetChange: () => JSON.parse('{') });
  pacer.requestMode(2);
  expect(() => frame(0)).toThrow(SyntaxError);
  expect(frame(0).durationMs).toBeCloseTo(I / 2);
});

test.each([
  [30, I, I],
  [60, I / 2, 20],
  ['uncapped', 1000 / 240, 20],
])('targetFps %s fixes the interval and passes real time on', (targetFps, intervalMs, of20) => {
  const { pacer, frame } = setUp({ targetFps, mode: 0, lookBack: 5 });
  pacer.requestMode(2);
  const frames = [0, 20, 100, 0].map(frame);
  expect(frames.map((paced) => paced.gameDeltaMs)).toEqual(near([intervalMs, of20, I, intervalMs]));
  expect(frames[3].durationMs).toBeCloseTo(intervalMs);
  expect(frames.every(({ late, syncInterval }) => !late && syncInterval === 1)).toBe(true);
  expect(pacer.mode).toBe(0);
});

test('a budget is from a third of the interval to all of it, across the end of the ring', () => {
  const work = fc.array(fc.nat(150), { minLength: 40, maxLength: 80 });
  fc.assert(
    fc.property(fc.nat(32), work, (lookBack, frames) => {
      const { pacer, frame } = setUp({ lookBack });
      let lateRun = 0;
      for (const workMs of frames) {
        const { durationMs, late } = frame(workMs);
        expect(durationMs).toBeGreaterThan(Math.max(workMs, lateRun ? I / 3 : I) - 1e-6);
        expect(durationMs).toBeLessThan(Math.max(workMs, I) + 1e-6);
        lateRun = late ? lateRun + 1 : 0;
        expect(lateRun).toBeLessThanOrEqual(lookBack);
      }
      expect(pacer.fps).toBeGreaterThan(0);
    }),
    { numRuns: 50 },
  );
});

test.each([Infinity, 5])('hands spinMs %d to the shared wait', (spinMs) => {
  const { clock, frame } = setUp({ spinMs });
  const wait = vi.spyOn(clock, 'sleepUntilSync');
  frame(0);
  expect(wait.mock.calls).toEqual([[I, { spinMs }]]);
});

test('is never early on the real clock', async () => {
  const start = now();
  const pacer = new CatchUpPacer({ targetFps: 'uncapped' });
  for (const { durationMs } of [pacer.paceSync(), await pacer.pace()]) {
    expect(durationMs).toBeGreaterThan(1000 / 240 - 1e-6);
  }
  expect(now() - start).toBeGreaterThan(2000 / 240);
});

test('bad input is a clear error that changes nothing', async () => {
  for (const name of ['mode', 'lookBack', 'targetFps', 'spinMs']) {
    expectRefusals(name, (value) => setUp({ [name]: value }));
  }
  expect(() => setUp({ lookBack: 33 })).toThrow(/from 0 to 32/);
  const { clock, pacer } = setUp();
  expectRefusals('mode', (value) => pacer.requestMode(value));
  const first = pacer.pace();
  await expect(pacer.pace()).rejects.toThrow(/still pending/);
  expect(() => pacer.paceSync()).toThrow(/still pending/);
  await clock.runFor(I);
  expect(await first).toMatchObject({ durationMs: I, syncInterval: 1 });
});
