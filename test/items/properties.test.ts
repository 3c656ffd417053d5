import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MediaClock } from '../../lib';
import { VirtualClock } from '../../lib/testing';
import { play } from './play';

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
  maxCatchUpMs: fc.constantFrom(1, 30, 250, Infinity),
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
  const { log, ended } = play(source(), options, (item) => base.advance(item.workMs));
  for (const [afterMs, control] of script) {
    await base.runFor(afterMs);
    control(song);
  }
  song.resume();
  await base.runFor(1e6);
  expect([await ended, base.pending, readAt.length]).toEqual([undefined, 0, items.length]);
  return { log, readAt };
}

test('on a steady clock, each item goes at the first moment that its policy allows', () =>
  fc.assert(
    fc.asyncProperty(songs, policies, async (items, policy) => {
      const expected = [];
      let [now, shiftMs] = [0, 0];
      for (const item of items) {
        now = Math.max(now + item.readMs, item.time + shiftMs);
        if (now - item.time - shiftMs > policy.maxCatchUpMs) {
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
      fc.constantFrom(1, 30, Infinity),
      controls,
      async (items, maxCatchUpMs, script) => {
        const { log } = await perform(items, { maxCatchUpMs }, script);
        expect(log.map(([item]) => item)).toEqual(items);
        let shiftMs = 0;
        for (const [{ time }, at] of log) {
          expect(at).toBeGreaterThanOrEqual(time + shiftMs - 1e-9);
          if (at - time - shiftMs > maxCatchUpMs + 1e-9) shiftMs = at - time;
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
