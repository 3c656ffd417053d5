import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MediaClock } from '../../../lib';
import { VirtualClock } from '../../../lib/testing';
import { play, playLive } from './play';

const ms = (max) => fc.nat(max * 4).map((quarters) => quarters / 4);
const sometimes = (max) => fc.oneof({ arbitrary: fc.constant(0), weight: 2 }, ms(max));

/** Each item's time, how long the loop's body works on it, and how long the source takes to give it. */
const songs = fc
  .array(fc.record({ gapMs: sometimes(100), workMs: sometimes(80), readMs: sometimes(40) }))
  .map((items) => {
    let time = 0;
    return items.map((item, index) => {
      time += item.gapMs;
      return { ...item, index, time };
    });
  });

const policies = fc.record({
  whenLate: fc.constantFrom('catch-up', 'skip'),
  maxCatchUpMs: fc.constantFrom(1, 30, 250, Infinity, undefined),
});

const controls = fc.array(
  fc.tuple(
    ms(100),
    fc.oneof(
      fc.constant((song) => song.pause()),
      fc.constant((song) => song.resume()),
      fc.constantFrom(0.25, 0.7, 1, 3).map((speed) => (song) => Object.assign(song, { speed })),
      ms(800).map((time) => (song) => song.seek(time - 200)),
    ),
  ),
);

/** Plays the items on a MediaClock, and notes the time at which each was read and released. */
async function perform(items, policy, script = []) {
  const base = new VirtualClock();
  const song = new MediaClock({ clock: base });
  const readAt = [];
  function* source() {
    for (const item of items) {
      base.advance(item.readMs);
      readAt.push(song.now());
      yield item;
    }
  }
  const options = { ...policy, timeOf: (item) => item.time, origin: 0, clock: song };
  const played = [];
  const { log, paced, ended } = play(source(), options, (item) => {
    base.advance(item.workMs);
    played.push(paced.playedMs);
    expect(song.paused).toBe(false);
  });
  for (const [afterMs, control] of script) {
    await base.runFor(afterMs);
    control(song);
  }
  song.resume();
  await base.runFor(1e6);
  expect([await ended, base.pending, readAt.length]).toEqual([undefined, 0, items.length]);
  return { log, readAt, played };
}

test('on a steady clock, each item goes at the first moment that its policy allows', () =>
  fc.assert(
    fc.asyncProperty(songs, policies, async (items, policy) => {
      const expected = [];
      let [now, shiftMs] = [0, 0];
      for (const item of items) {
        now = Math.max(now + item.readMs, item.time + shiftMs);
        const defaultMs = policy.whenLate === 'skip' ? 250 : Infinity;
        if (now - item.time - shiftMs > (policy.maxCatchUpMs ?? defaultMs)) {
          if (policy.whenLate === 'skip') continue;
          shiftMs = now - item.time;
        }
        expected.push([item, now]);
        now += item.workMs;
      }
      expect((await perform(items, policy)).log).toEqual(expected);
    }),
  ));

test('under pauses, speeds and seeks, no item is early, reordered or lost', () =>
  fc.assert(
    fc.asyncProperty(
      songs,
      fc.constantFrom(1, 30, Infinity, undefined),
      controls,
      async (items, maxCatchUpMs, script) => {
        const { log } = await perform(items, { maxCatchUpMs }, script);
        expect(log.map(([item]) => item)).toEqual(items);
        let shiftMs = 0;
        for (const [{ time }, at] of log) {
          expect(at).toBeGreaterThanOrEqual(time + shiftMs - 1e-9);
          if (at - time - shiftMs > (maxCatchUpMs ?? Infinity) + 1e-9) shiftMs = at - time;
        }
      },
    ),
  ));

test('under the same, skipping releases only items that are on time, in order', () =>
  fc.assert(
    fc.asyncProperty(songs, controls, async (items, script) => {
      const { log, readAt } = await perform(items, { whenLate: 'skip', maxCatchUpMs: 30 }, script);
      const released = log.map(([{ index }]) => index);
      expect(released).toEqual([...new Set(released)].sort((a, b) => a - b));
      for (const [{ time }, at] of log) expect(at - time).toSatisfy((ms) => ms >= 0 && ms <= 30);
      // An item was dropped either as it was read, or just before the next one was.
      for (const { index, time } of items.slice(0, -1)) {
        if (released.includes(index)) continue;
        expect(Math.max(readAt[index], readAt[index + 1]) - time).toBeGreaterThan(30);
      }
    }),
  ));

test('with no origin, the first arrival sets the schedule, and no backlog moves it under skip', () =>
  fc.assert(
    fc.asyncProperty(songs, policies, async (items, policy) => {
      let arrival = 0;
      const arrivals = items.map((item) => {
        arrival += item.readMs;
        return [item, arrival];
      });
      // Under a second of arrivals, so that no source has been late for long enough to be followed.
      fc.pre(arrival < 1000);
      const expected = [];
      let [now, shiftMs] = [0, undefined];
      for (const [item, at] of arrivals) {
        now = Math.max(now, at);
        shiftMs ??= now - item.time;
        now = Math.max(now, item.time + shiftMs);
        if (now - item.time - shiftMs > (policy.maxCatchUpMs ?? 250)) {
          if (policy.whenLate === 'skip') continue;
          shiftMs = now - item.time;
        }
        expected.push([item, now]);
        now += item.workMs * 10;
      }
      const work = (item, clock) => clock.advance(item.workMs * 10);
      const { clock, log } = playLive(arrivals, { ...policy, timeOf: (item) => item.time }, work);
      await clock.runFor(1e6);
      expect(log).toEqual(expected);
    }),
  ));

test('with a lead, playedMs is what a receiver has played, whenever items arrive', () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.tuple(fc.nat(20), fc.oneof(fc.constant(0), fc.nat(100)))),
      fc.integer({ min: 1, max: 200 }),
      fc.array(fc.nat(100)),
      async (items, leadMs, pollGaps) => {
        // Even times, because an item that is 1 ms late counts as on time.
        let arrival = 0;
        const arrivals = items.map(([length, gap]) => {
          arrival += 2 * gap;
          return [2 * length, arrival];
        });
        const { clock, paced, log } = playLive(arrivals, { durationOf: (ms) => ms, leadMs });
        for (const gapMs of [...pollGaps, 1e6]) {
          await clock.runFor(gapMs);
          let [end, heardMs] = [0, 0];
          for (const [length, at] of log) {
            const start = Math.max(end, at);
            expect(start - at).toBeLessThanOrEqual(leadMs);
            heardMs += Math.min(length, Math.max(0, clock.now() - start));
            end = start + length;
          }
          expect(paced.playedMs).toBe(heardMs);
        }
        expect(log).toHaveLength(items.length);
      },
    ),
  ));

test('whatever pauses, a listener who plays on has just the lead in hand while the clock runs', () =>
  fc.assert(
    fc.asyncProperty(
      fc.integer({ min: 1, max: 100 }),
      fc.array(fc.tuple(fc.nat(1), fc.boolean(), fc.nat(75)), { maxLength: 20, size: 'max' }),
      async (leadMs, script) => {
        const base = new VirtualClock();
        const lower = new MediaClock({ clock: base });
        const clocks = [lower, new MediaClock({ clock: lower })];
        let emptyAt = 0;
        const options = { durationOf: () => 20, leadMs, clock: clocks[1] };
        play(Array(200).fill(0), options, () => {
          emptyAt = Math.max(emptyAt, base.now()) + 20;
        });
        for (const [level, pauses, afterMs] of script) {
          clocks[level][pauses ? 'pause' : 'resume']();
          await base.runFor(afterMs);
          if (clocks.some(({ paused }) => paused)) continue;
          expect(emptyAt - base.now()).toSatisfy((ms) => ms > leadMs && ms <= leadMs + 20);
        }
      },
    ),
    { seed: 1 },
  ));

test('with leads, breaks, pauses and seeks together, order holds and playedMs only rises', () =>
  fc.assert(
    fc.asyncProperty(
      songs,
      policies,
      fc.record({ leadMs: sometimes(100), maxGapMs: fc.constantFrom(30, Infinity) }),
      fc.array(fc.constantFrom(0, 0, -20, 7000, -7000), { minLength: 1 }),
      controls,
      async (song, policy, live, wild, script) => {
        const items = song.map((item, n) => ({ ...item, time: item.time + wild[n % wild.length] }));
        const { log, played } = await perform(items, { ...policy, ...live }, script);
        const released = log.map(([{ index }]) => index);
        expect(released).toEqual([...new Set(released)].sort((a, b) => a - b));
        if (policy.whenLate === 'catch-up') expect(released).toHaveLength(items.length);
        for (const [n, playedMs] of played.entries()) {
          expect(playedMs).toBeGreaterThanOrEqual(played[n - 1] ?? 0);
          expect(playedMs).toBeLessThanOrEqual(released[n] * live.maxGapMs || Infinity);
        }
      },
    ),
  ));
