import { expect, test, vi } from 'vitest';
import { MediaClock, now, pace } from '../../../lib';
import { VirtualClock } from '../../../lib/testing';
import { setDefaultClock } from '../../../lib/wait/real-clock';
import { itself, play } from './play';

function* endless(item = (index) => index) {
  for (let index = 0; ; index++) yield item(index);
}

test.each([
  ['times', [100, 110, 110, 135.5], { timeOf: itself }, [0, 10, 10, 35.5]],
  ['times from an origin', [100, 110], { timeOf: itself, origin: 5 }, [105, 115]],
  ['epoch times', [1.8e12, 1.8e12 + 0.5], { timeOf: itself }, [0, 0.5]],
  ['times out of order', [0, 50, 40, 60], { timeOf: itself }, [0, 50, 50, 60]],
  ['durations', [20, 0, 2.5, 9], { durationOf: itself }, [0, 20, 20, 22.5]],
  ['durations from an origin', [20, 5], { durationOf: itself, origin: 7 }, [7, 27]],
  ['a string, by index', 'abc', { timeOf: (_, index) => index * 4 }, [0, 4, 8]],
  ['promises', [Promise.resolve(1), 3], { timeOf: itself }, [0, 2]],
  ['nothing', [], { timeOf: itself }, []],
])('%s', async (_name, items, options, expected) => {
  const { clock, times, ended } = play(items, options);
  await clock.runFor(1000);
  expect(await ended).toBeUndefined();
  expect(times()).toEqual(expected);
});

test('an endless source is read one item at a time, with no drift', async () => {
  let read = 0;
  const source = endless(() => read++);
  const work = (_item, clock) => clock.advance(1);
  const { clock, times } = play(source, { durationOf: () => 1024 / 44.1 }, work);
  await clock.runFor(102_400);
  expect(times()[4409]).toBeCloseTo((4409 * 1024) / 44.1, 6);
  expect(read).toBe(times().length + 1);
});

test.each([
  ['catch-up', 250, [0, 260, 260, 260, 400]],
  ['skip', 250, [0, 260, 260, 260, 400]],
  ['catch-up', 245, [0, 260, 270, 280, 650]],
  ['skip', 235, [0, 260, 400]],
  ['catch-up', 0, [0, 260, 270, 280, 650]],
  ['skip', Infinity, [0, 260, 260, 260, 400]],
])('a stall of 260 ms, with %s beyond %d ms', async (whenLate, maxCatchUpMs, expected) => {
  const options = { timeOf: itself, whenLate, maxCatchUpMs };
  const inBody = play([0, 10, 20, 30, 400], options, (item, clock) => {
    if (item === 0) clock.advance(260);
  });
  const inWait = play([0, 10, 20, 30, 400], options);
  await inWait.clock.runFor(5);
  inWait.clock.advance(255);
  for (const { clock, times } of [inBody, inWait]) {
    await clock.runFor(1000);
    expect(times()).toEqual(expected);
  }
});

test.each([
  ['a stall', {}, 0, [0, 400, 400, 500]],
  ['a stall, with a lead', { leadMs: 20 }, 0, [0, 400, 400, 480]],
  ['a late start', {}, 450, [450, 850, 850, 850]],
  ['a stall, unless maxCatchUpMs is given', { maxCatchUpMs: 250 }, 0, [0, 400, 500, 800]],
])('with an origin, the schedule stays after %s', async (_name, options, startMs, expected) => {
  const clock = new VirtualClock();
  clock.advance(startMs);
  const timing = { timeOf: itself, origin: 0, clock, ...options };
  const { times } = play([0, 100, 200, 500], timing, (item) => item === 0 && clock.advance(400));
  await clock.runFor(2000);
  expect(times()).toEqual(expected);
});

test('two streams on one origin end together, though one began 1.5 s late', async () => {
  const base = new VirtualClock();
  const options = { timeOf: itself, origin: 0, clock: new MediaClock({ clock: base }) };
  const notes = Array.from({ length: 21 }, (_, index) => index * 100);
  const first = play(notes, options);
  await base.runFor(1500);
  const second = play(notes, options);
  await base.runFor(5000);
  expect([first, second].map(({ times }) => times().at(-1))).toEqual([2000, 2000]);
});

test.each([
  ['durations', { durationOf: () => 20 }, [0, 20, 40, 60, 80, 100]],
  ['times, which have no length', { timeOf: itself }, [0, 20, 40, 40, 60, 80]],
])('clips of %s follow one another', async (_name, options, expected) => {
  const clock = new VirtualClock();
  const times = [];
  const playClip = async () => {
    for await (const _ of pace([0, 20, 40], { ...options, clock })) times.push(clock.now());
  };
  playClip().then(playClip);
  await clock.runFor(1000);
  expect(times).toEqual(expected);
});

test('maxCatchUpMs: 0 does not drop an item for the lateness that any wait has', async () => {
  const { clock, times } = play([0, 10], { timeOf: itself, whenLate: 'skip', maxCatchUpMs: 0 });
  await clock.runFor(5);
  clock.advance(5.25);
  await clock.runFor(0);
  expect(times()).toEqual([0, 10.25]);
});

test('nothing comes between the notes of a chord, however slow', async () => {
  const { clock, log } = play([0, 5, 5, 5, 5], { timeOf: itself }, (_, clock) => clock.advance(3));
  clock.schedule(6, () => log.push(['other']));
  await clock.runFor(100);
  expect(log.map(([item]) => item)).toEqual([0, 5, 5, 5, 5, 'other']);
});

test.each([
  ['late items', { timeOf: itself, origin: -1e9, maxCatchUpMs: Infinity }],
  ['dropped items', { timeOf: itself, origin: -1e9, whenLate: 'skip' }],
  ['items with no duration', { durationOf: () => 0 }],
])('an endless flood of %s lets the event loop turn', async (_name, options) => {
  const consume = async () => {
    for await (const _ of pace(endless(), { ...options, signal: AbortSignal.timeout(10) }));
  };
  await expect(consume()).rejects.toMatchObject({ name: 'AbortError' });
});

test('calls of next() that overlap are answered in order, each at its time', async () => {
  const clock = new VirtualClock();
  const paced = pace([0, 10, 20], { timeOf: itself, clock });
  const answers = [1, 2, 3, 4].map(async () => [(await paced.next()).value, clock.now()]);
  await clock.runFor(100);
  expect((await Promise.all(answers)).join(' ')).toBe('0,0 10,10 20,20 ,20');
});

test('a seek back, just as a wait ends, does not make its item early', async () => {
  const base = new VirtualClock();
  const song = new MediaClock({ clock: base });
  const schedule = base.schedule.bind(base);
  const thenSeek = (deadline, fire) =>
    schedule(deadline, () => {
      fire();
      song.seek(0);
    });
  vi.spyOn(base, 'schedule').mockImplementationOnce(thenSeek);
  const { times } = play([10], { timeOf: itself, origin: 0, clock: song });
  await base.runFor(100);
  expect(times()).toEqual([10]);
});

test('it follows the default clock', async (context) => {
  const clock = new VirtualClock();
  setDefaultClock(clock);
  context.onTestFinished(() => setDefaultClock(null));
  const released = pace([1e6], { timeOf: itself, origin: 0 }).next().then(now);
  await clock.runFor(2e6);
  expect(await released).toBe(1e6);
});

test('on real time no item is early', async () => {
  const origin = now();
  const times = Array.from({ length: 50 }, (_, index) => index * 0.7);
  for await (const time of pace(times, { timeOf: itself, origin })) {
    expect(now()).toBeGreaterThanOrEqual(origin + time);
  }
});

test.each([
  [[], undefined, /options must be an object/],
  [[], {}, /one of timeOf and durationOf; got neither/],
  [[], { timeOf: itself, durationOf: itself }, /got both/],
  [[], { durationOf: 20 }, /durationOf must be a function; got 20/],
  [[], { timeOf: itself, origin: Number.NaN }, /origin must be/],
  [[], { timeOf: itself, origin: 1.8e12 }, /origin .*Date\.now\(\)/],
  [[], { timeOf: itself, whenLate: 'drop' }, /whenLate must be one of/],
  [[], { timeOf: itself, maxCatchUpMs: -1 }, /maxCatchUpMs must be 0 or more/],
  [[], { timeOf: itself, leadMs: -1 }, /leadMs must be from 0/],
  [[], { timeOf: itself, leadMs: Infinity }, /leadMs must be from 0/],
  [[], { timeOf: itself, leadMs: 'auto' }, /leadMs must be a number; got "auto"/],
  [[], { timeOf: itself, maxGapMs: 0 }, /maxGapMs must be above 0/],
  [[], { timeOf: itself, maxGapMs: Number.NaN }, /maxGapMs must be .*got NaN/],
  [[], { timeOf: itself, maxGapMs: null }, /maxGapMs must be a number; got null/],
  [[], { durationOf: itself, maxGapMs: 1000 }, /maxGapMs.*durationOf/],
  [[], { timeOf: itself, signal: {} }, /signal must be an AbortSignal/],
  [[], { timeOf: itself, fps: 60 }, /Unknown option "fps"/],
  [null, { timeOf: itself }, /items must be an iterable.*got null/],
  [endless, { timeOf: itself }, /items must be an iterable.*got a function/],
])('pace(%o, %o) throws at once', (items, options, message) => {
  expect(() => pace(items, options)).toThrow(message);
});

test.each([
  ['timeOf', '20', 'ERR_INVALID_ARG_TYPE', /timeOf for item 1 must be a number; got "20"/],
  ['timeOf', undefined, 'ERR_INVALID_ARG_TYPE', /got undefined/],
  ['timeOf', Number.NaN, 'ERR_OUT_OF_RANGE', /got NaN/],
  ['durationOf', -1, 'ERR_OUT_OF_RANGE', /durationOf for item 1 must be from 0/],
  ['durationOf', Infinity, 'ERR_OUT_OF_RANGE', /got Infinity/],
])('a %s that returns %o ends the loop with an error', async (key, bad, code, message) => {
  const { log, ended } = play([0, bad, 1], { [key]: itself });
  expect(await ended).toMatchObject({ code, message: expect.stringMatching(message) });
  expect(log).toEqual([[0, 0]]);
});
