import { expect, test } from 'vitest';
import {
  FrameLimiter,
  FrameStats,
  setSpinBudget,
  setThreadPriority,
  sleep,
  sleepSync,
} from '../../lib';
import { column, startVirtual } from '../support/virtual';

const coded = (name, message) =>
  expect.objectContaining({
    name,
    message: expect.stringMatching(message),
    code: expect.stringMatching(/^ERR_/),
  });

test.each([
  [undefined, 'TypeError', /options.*undefined/],
  [{}, 'TypeError', /exactly one of fps and periodMs/],
  [{ fps: 60, periodMs: 20 }, 'TypeError', /exactly one of fps and periodMs/],
  [{ fps: 60, spinMS: 1 }, 'TypeError', /Unknown option "spinMS"/],
  [{ fps: null }, 'TypeError', /fps.*null/],
  [{ fps: 0 }, 'RangeError', /fps.*got 0/],
  [{ fps: NaN }, 'RangeError', /fps.*NaN/],
  [{ fps: 100_001 }, 'RangeError', /fps.*100001/],
  [{ fps: '60/0' }, 'RangeError', /fps.*"60\/0"/],
  [{ fps: '0x10' }, 'RangeError', /fps.*"0x10"/],
  [{ periodMs: '20' }, 'TypeError', /periodMs.*"20"/],
  [{ periodMs: 0 }, 'RangeError', /periodMs.*got 0/],
  [{ fps: 60, whenLate: 'drop' }, 'RangeError', /whenLate.*"drop"/],
  [{ fps: 60, maxCatchUpMs: -1 }, 'RangeError', /maxCatchUpMs.*-1/],
  [{ fps: 60, spinMs: -1 }, 'RangeError', /spinMs.*-1/],
  [{ fps: 60, spinMs: '1' }, 'TypeError', /spinMs.*"1"/],
  [{ fps: 60, immediate: 1 }, 'TypeError', /immediate.*1/],
  [{ fps: 60, statsWindow: 1.5 }, 'RangeError', /statsWindow.*1.5/],
  [{ fps: 60, origin: Infinity }, 'RangeError', /origin.*Infinity/],
  [{ fps: 60, signal: new AbortController() }, 'TypeError', /signal/],
  [{ fps: 60, onError: 'log' }, 'TypeError', /onError.*"log"/],
  [{ fps: 60, clock: Date }, 'TypeError', /clock/],
])('new FrameLimiter(%o) is a %s', (options, name, message) => {
  expect(() => new FrameLimiter(options)).toThrow(coded(name, message));
});

test('a refused call changes nothing', async () => {
  const { clock, limiter, frames } = startVirtual({ fps: 50 });
  await clock.runFor(30);
  expect(() => Object.assign(limiter, { fps: -1 })).toThrow(coded('RangeError', /fps/));
  expect(() => Object.assign(limiter, { periodMs: NaN })).toThrow(coded('RangeError', /periodMs/));
  expect(() => limiter.setCap('battery')).toThrow(coded('TypeError', /battery/));
  expect(() => limiter.resume({ keepgrid: true })).toThrow(coded('TypeError', /keepgrid/));
  await clock.runFor(30);
  expect([limiter.effectiveFps, column(frames, 'time')]).toEqual([50, [20, 40, 60]]);
});

test('the other entry points check their arguments too', async () => {
  await expect(sleep(-1)).rejects.toEqual(coded('RangeError', /ms.*-1/));
  expect(() => sleepSync(Infinity)).toThrow(coded('RangeError', /ms.*Infinity/));
  expect(() => sleepSync(1, { signal: undefined })).toThrow(coded('TypeError', /signal/));
  expect(() => setSpinBudget(2)).toThrow(coded('RangeError', /share.*2/));
  expect(() => setThreadPriority('max')).toThrow(coded('RangeError', /level.*"max"/));
  expect(() => new FrameStats({ window: 0 })).toThrow(coded('RangeError', /window.*0/));
});
