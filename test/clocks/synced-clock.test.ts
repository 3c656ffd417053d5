import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { FrameLimiter, MediaClock, SyncedClock } from '../../lib';
import { VirtualClock } from '../../lib/testing';

/** A clock, and a source that is 0.1% fast and can be read exactly. */
function rig(options, start = 1.8e12) {
  const base = new VirtualClock();
  const clock = new SyncedClock({ ...options, clock: base });
  const source = { start, now: () => source.start + base.now() * 1.001 };
  const feed = (ms, each = () => {}, gapMs = 10) => {
    for (let left = ms; left > 0; left -= gapMs) {
      base.advance(gapMs);
      clock.observe(source.now());
      each();
    }
  };
  return { base, clock, source, feed, error: () => clock.now() - source.now() };
}

describe('SyncedClock', () => {
  it('runs with its base until the first reading, and jumps to that', () => {
    const { base, clock } = rig({ aheadMs: 5 });
    base.advance(70);
    expect(clock.now()).toBe(70);
    expect(clock.status()).toEqual({
      locked: false,
      errorMs: 0,
      driftPpm: 0,
      roundTripMs: null,
      settled: false,
      jumps: 0,
    });
    clock.observe(1000, 60);
    expect(clock.now()).toBeCloseTo(1015, 3);
    expect(clock.status()).toMatchObject({ locked: true, jumps: 1 });
  });

  it('takes a ping as answered halfway', () => {
    const { base, clock } = rig();
    base.advance(40);
    clock.observeRoundTrip({ sentAt: 0, time: 1020, receivedAt: 40, type: 'pong' });
    expect(clock.now()).toBeCloseTo(1040, 3);
    expect(clock.status().roundTripMs).toBeCloseTo(40, 3);
  });

  it('sheds the error of a stale first reading as fast as maxSlew allows', () => {
    const { base, clock, source, feed, error } = rig();
    base.advance(100);
    clock.observe(source.now() - 10);
    expect(error()).toBeCloseTo(-10, 2);
    feed(300);
    expect(Math.abs(error())).toBeLessThan(0.1);
    expect(clock.status().jumps).toBe(1);
  });

  it('coasts at the learned drift, unlocked, and locks again', () => {
    const { base, clock, feed, error } = rig();
    feed(10_000);
    base.advance(60_000);
    expect(clock.status().locked).toBe(false);
    expect(clock.status().driftPpm).toBeCloseTo(1000, 0);
    expect(error()).toBeCloseTo(0, 1);
    feed(10);
    expect(clock.status()).toMatchObject({ locked: true, jumps: 1 });
  });

  it('stays locked between readings that are always far apart', () => {
    const { base, clock, feed } = rig();
    feed(50_000, undefined, 5000);
    base.advance(4900);
    expect(clock.status().locked).toBe(true);
  });

  it.each([60, -60, 1000])('slews to an aheadMs of %d, within maxSlew', (aheadMs) => {
    const { clock, feed, error } = rig({ maxSlew: 0.1 });
    feed(5000);
    let last = clock.now();
    clock.aheadMs = aheadMs;
    expect(clock.now()).toBe(last);
    expect(clock.status().errorMs).toBeCloseTo(-aheadMs, 1);
    feed(Math.abs(aheadMs) * 11 + 1000, () => {
      expect(Math.abs(clock.now() - last - 10)).toBeLessThan(1.001);
      last = clock.now();
    });
    expect(error()).toBeCloseTo(aheadMs, 1);
    expect(clock.status().jumps).toBe(1);
  });

  it('gets to a new aheadMs with no reading, and stops there', () => {
    const { base, clock, feed, error } = rig();
    feed(10_000);
    clock.aheadMs = 60;
    base.advance(20_000);
    expect(error()).toBeCloseTo(60, 1);
  });

  it.each([
    [240, {}, 1],
    [-240, {}, 1],
    [260, {}, 2],
    [-260, {}, 2],
    [-1e9, {}, 2],
    [30, { jumpMs: 20 }, 2],
    [-400, { jumpMs: Infinity }, 1],
  ])('follows a step of %d ms with %o, in %d jumps in all', (stepMs, options, jumps) => {
    const { clock, source, feed, error } = rig(options);
    feed(5000);
    source.start += stepMs;
    feed(12_000);
    expect(error()).toBeCloseTo(0, 1);
    expect(clock.status().jumps).toBe(jumps);
  });

  it('is not moved by one wild reading, even the first after a silence', () => {
    const wrongMs = fc.tuple(fc.constantFrom(-1, 1), fc.integer({ min: 300, max: 1e12 }));
    const silenceMs = fc.constantFrom(0, 300, 60_000, 600_000);
    const fedMs = fc.integer({ min: 1500, max: 5000 });
    fc.assert(
      fc.property(fedMs, silenceMs, wrongMs, (fed, silence, [sign, ms]) => {
        const { base, clock, source, feed } = rig({}, 0);
        feed(fed);
        base.advance(silence);
        const undisturbed = clock.fromBase(base.now() + 2000);
        clock.observe(sign > 0 ? clock.now() + ms + silence / 100 : source.now() - ms);
        base.advance(2000);
        expect(clock.status().jumps).toBe(1);
        expect(Math.abs(clock.now() - undisturbed)).toBeLessThan(0.1);
      }),
      { seed: 1 },
    );
  });

  it.each([1e7, -1e7])('recovers from a first reading that is %d ms out', (wrongMs) => {
    const { clock, source, feed, error } = rig();
    clock.observe(source.now() + wrongMs);
    feed(5000);
    expect(error()).toBeCloseTo(0, 1);
  });

  it('goes on without a break at reset(), and jumps to the next reading', () => {
    const { base, clock, feed } = rig();
    feed(5000);
    const before = clock.now();
    clock.reset();
    base.advance(1000);
    expect(clock.now()).toBe(before + 1000);
    expect(clock.status()).toMatchObject({ locked: false, driftPpm: 0 });
    clock.observe(7);
    expect(clock.now()).toBeCloseTo(7, 3);
  });

  it('starts afresh when its base jumps', () => {
    const root = new VirtualClock();
    const base = new MediaClock({ clock: root, time: 1e6 });
    const clock = new SyncedClock({ clock: base });
    clock.observe(500);
    base.seek(0);
    expect(clock.status().locked).toBe(false);
    clock.observe(500);
    root.advance(10);
    expect(clock.now()).toBeCloseTo(510, 3);
  });

  it('gives a limiter as many frames as the source has periods', async () => {
    const { base, clock, source } = rig({}, 0);
    clock.observe(0);
    const frames = [];
    new FrameLimiter({ periodMs: 10, clock }).start((frame) => {
      frames.push(frame);
      clock.observe(source.now());
    });
    await base.runFor(30_005);
    expect(frames).toHaveLength(3003);
    expect(frames.filter((frame) => frame.stepMs !== 10 || frame.miss)).toEqual([]);
  });
});
