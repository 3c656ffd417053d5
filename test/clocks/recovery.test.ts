// Sources that misbehave. All of it runs on virtual time.

import fc from 'fast-check';
import { expect, it } from 'vitest';
import { FrameLimiter, SyncedClock } from '../../lib';
import { VirtualClock } from '../../lib/testing';
import { Noise } from '../../sim/noise';

function rig(options = {}) {
  const base = new VirtualClock();
  const jumps = [];
  const clock = new SyncedClock({ ...options, clock: base, onJump: (jump) => jumps.push(jump) });
  const source = { time: 5000, speed: 1 };
  const pass = (ms) => {
    base.advance(ms);
    source.time += ms * source.speed;
  };
  const read = () => clock.observe(source.time);
  const ping = (outMs = 5, backMs = 5, show = (time) => time) => {
    const sentAt = base.now();
    pass(outMs);
    const time = show(source.time);
    pass(backMs);
    clock.observeRoundTrip({ sentAt, time, receivedAt: base.now() });
  };
  const every = (gapMs, ms, each = read) => {
    const start = base.now();
    for (let n = 1; n * gapMs <= ms; n++) {
      pass(Math.max(0, start + n * gapMs - base.now()));
      each();
    }
  };
  const error = () => clock.now() - source.time;
  return { base, clock, source, jumps, pass, read, ping, every, error };
}

it('is right for good 15 s after a spell at half speed', () => {
  const { source, every, jumps, read, error } = rig();
  every(250, 20_000);
  source.speed = 0.5;
  every(250, 20_000);
  source.speed = 1;
  every(250, 15_000);
  const count = jumps.length;
  every(250, 120_000, () => {
    expect(Math.abs(error())).toBeLessThan(5);
    read();
  });
  expect(jumps).toHaveLength(count);
});

it('follows MIDI pulses from 120 to 140 bpm within 10 s', () => {
  const { clock, source, pass, error } = rig({ maxSlew: 0.5 });
  const noise = new Noise(1);
  const play = (bpm, ms) => {
    source.speed = bpm / 120;
    const gapMs = 2500 / bpm;
    return Array.from({ length: ms / gapMs }, () => {
      const { time } = source;
      const lateMs = noise.uniform();
      pass(lateMs);
      clock.observe(time);
      pass(gapMs - lateMs);
      return Math.abs(error());
    });
  };
  play(120, 30_000);
  play(140, 10_000);
  expect(Math.max(...play(140, 30_000))).toBeLessThan(10);
});

it('waits for a video that stands still for 10 s, with no jump', () => {
  const { clock, source, every, jumps, read, error } = rig();
  every(1000 / 60, 20_000);
  source.speed = 0;
  every(1000 / 60, 10_000, () => {
    read();
    expect(error()).toBeLessThan(250);
  });
  expect(clock.status()).toMatchObject({ locked: true, settled: false });
  source.speed = 1;
  every(1000 / 60, 1000);
  expect(Math.abs(error())).toBeLessThan(1);
  expect(jumps).toHaveLength(1);
});

it.each(['read', 'ping'])('is within 250 ms a second after a late start, by %s', (method) => {
  const check = (standMs, gapMs, ranMs) => {
    const { source, every, error, [method]: observe } = rig();
    const each = () => observe(1, 1);
    every(gapMs, ranMs, each);
    source.speed = 0;
    every(gapMs, standMs, each);
    source.speed = 1;
    every(gapMs, 1000, each);
    every(gapMs, 3000, () => {
      each();
      expect(Math.abs(error())).toBeLessThan(250);
    });
  };
  const stands = fc.oneof(fc.nat(2000), fc.nat(10_000));
  fc.assert(fc.property(stands, fc.constantFrom(20, 100), fc.constantFrom(0, 2000), check), {
    seed: 1,
    numRuns: 30,
    examples: [[10_000, 20, 0]],
  });
});

it.each([-60_000, 60_000])('follows a video that seeks by %d ms as it stops', (seekMs) => {
  const { source, every, jumps, error } = rig();
  every(20, 5000);
  Object.assign(source, { speed: 0, time: source.time + seekMs });
  every(20, 1000);
  expect([error(), jumps.length]).toEqual([0, 2]);
  source.speed = 1;
  every(20, 2000);
  expect(Math.abs(error())).toBeLessThan(1);
});

it('sees a source go on that is read only by a loop on the clock itself', async () => {
  const { base, clock } = rig();
  const position = () => base.now() - Math.min(Math.max(base.now() - 3000, 0), 10_000);
  new FrameLimiter({ fps: 60, clock }).start(() => clock.observe(position()));
  await base.runFor(12_900);
  expect(clock.now() - position()).toBeLessThan(600);
  await base.runFor(3000);
  expect(Math.abs(clock.now() - position())).toBeLessThan(2);
});

it.each([3000, 100])('forgets a lone ping that took %d ms on the way out', (outMs) => {
  const { base, clock, source, every, jumps, error } = rig();
  every(100, 10_000);
  clock.observeRoundTrip({ sentAt: base.now() - outMs, time: source.time, receivedAt: base.now() });
  every(100, 15_000);
  expect(error()).toBeCloseTo(0, 1);
  expect([clock.status().roundTripMs, jumps.length]).toEqual([null, 1]);
});

it.each([
  [1000, 100],
  [1000 / 60, 2],
])('is not biased by pings whose time is rounded down to %d ms', (grainMs, limitMs) => {
  const { clock, ping, pass, error } = rig();
  const noise = new Noise(1);
  for (let n = 0; n < 200; n++) {
    pass(200 + 100 * noise.uniform());
    ping(5, 5, (time) => Math.floor(time / grainMs) * grainMs);
    expect(clock.status().roundTripMs).toBeGreaterThanOrEqual(0);
  }
  expect(Math.abs(error())).toBeLessThan(limitMs);
});

it('is not settled until it is right, after a slow first ping and after a sleep', () => {
  const { clock, source, ping, every, error } = rig();
  const watch = () => {
    every(250, 10_000, () => {
      ping();
      if (clock.status().settled) expect(Math.abs(error())).toBeLessThan(2.01);
    });
    expect(clock.status().settled).toBe(true);
  };
  ping(405, 5);
  watch();
  source.time += 3_600_000;
  watch();
});

it('follows a restarted server within three pings, and says so', () => {
  const { source, ping, every, jumps, error } = rig();
  source.time = 3_600_000;
  every(250, 10_000, ping);
  source.time = 0;
  every(250, 750, ping);
  expect(error()).toBeCloseTo(0, 0);
  expect(jumps.map(({ from, to }) => Math.round((to - from) / 1e5))).toEqual([36, -36]);
});

it("with aheadMs: 'auto', has about 98% of messages in time, and is not inflated by a stall", () => {
  const { base, clock, source, ping, pass, every } = rig();
  clock.aheadMs = 'auto';
  const noise = new Noise(1);
  const delay = () => 20 + noise.exponential(5);
  const inTime = [];
  const play = () => {
    ping(delay(), delay());
    for (let n = 0; n < 10; n++) inTime.push(source.time + delay() < clock.now());
  };
  every(250, 200_000, play);
  expect(inTime.filter(Boolean).length / inTime.length).toSatisfy((s) => s > 0.97 && s < 0.995);

  const usualMs = clock.aheadMs;
  pass(3000);
  for (let ageMs = 3000; ageMs > 0; ageMs -= 250) {
    const receivedAt = base.now();
    clock.observeRoundTrip({ sentAt: receivedAt - ageMs, time: source.time - 20, receivedAt });
  }
  every(250, 3000, play);
  expect(Math.abs(clock.now() - source.time - usualMs)).toBeLessThan(15);
});

it('is as good as a new clock 15 s after any past, and right whenever it is settled', () => {
  const spell = fc.record({
    ms: fc.integer({ min: 250, max: 15_000 }),
    speed: fc.constantFrom(1, 0, 0.5, 0.97, 0.999, 1.002, 1.04, 2),
    stepMs: fc.constantFrom(0, 0, 5, -5, 100, -100, 1e6, -1e6),
    wildShare: fc.constantFrom(0, 0, 0.1, 1),
    pingShare: fc.constantFrom(0, 0.1, 1),
  });
  const steady = fc.record({ speed: fc.constantFrom(1, 1.001, 0.99), pings: fc.boolean() });
  const property = fc.property(fc.array(spell, { maxLength: 4 }), steady, (past, present) => {
    const { clock, source, ping, every, error } = rig();
    const noise = new Noise(1);
    const read = (isPing, wrongMs = 0) => {
      if (isPing) ping(5 + noise.exponential(1), 5 + noise.exponential(1), (t) => t + wrongMs);
      else clock.observe(source.time + wrongMs - source.speed * noise.exponential(1));
    };
    for (const { ms, speed, stepMs, wildShare, pingShare } of past) {
      Object.assign(source, { speed, time: source.time + stepMs });
      const wrongMs = () => (noise.chance(wildShare) ? 1e4 * (noise.uniform() - 0.5) : 0);
      every(200, ms, () => read(noise.chance(pingShare), wrongMs()));
    }
    source.speed = present.speed;
    let ms = 0;
    let settled = 0;
    every(200, 25_000, () => {
      read(present.pings);
      ms += 200;
      // Until the past's pings are forgotten, plain readings are taken to be 5 ms on their way.
      if (ms > 2000 && clock.status().settled) expect(Math.abs(error())).toBeLessThan(10);
      if (ms <= 15_000) return;
      expect(Math.abs(error())).toBeLessThan(2);
      settled += clock.status().settled;
    });
    expect(settled).toBeGreaterThan(40);
  });
  fc.assert(property, { seed: 1, numRuns: 60, endOnFailure: true });
});
