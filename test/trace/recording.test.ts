import fc from 'fast-check';
import { expect, test } from 'vitest';
import { evaluate } from '../support/run-node';
import { once, pacer, recordFrames, virtualRecording } from './support';

test("a loop's own long frame is the culprit of the next", async () => {
  const { recording, clock, start } = virtualRecording();
  start({ name: 'room' }, once(3, 44));
  await clock.runFor(200);
  expect(recording.misses()).toEqual([
    {
      name: 'room',
      loop: 1,
      count: 4,
      time: 74,
      latenessMs: 34,
      cause: 'overrun',
      culprit: { kind: 'work', count: 3 },
      culpritMs: 44,
    },
  ]);
});

test('another loop is named, and the worst miss comes first', async () => {
  const { recording, clock, start } = virtualRecording();
  start({ name: 'hog' }, once(3, 44));
  start({ name: 'victim', origin: 5 });
  await clock.runFor(200);
  expect(recording.misses()).toMatchObject([
    {
      name: 'victim',
      latenessMs: 39,
      culprit: { kind: 'loop', name: 'hog', count: 3 },
      culpritMs: 44,
    },
    { name: 'hog', latenessMs: 34, culprit: { kind: 'work' } },
  ]);
});

test('time that no frame took is put down to other code', async () => {
  const { recording, clock, start } = virtualRecording();
  start({});
  clock.schedule(25, () => clock.advance(30));
  await clock.runFor(200);
  expect(recording.misses()).toMatchObject([{ latenessMs: 25, culprit: { kind: 'code' } }]);
});

test('every frame of a backlog has the culprit of its stall', async () => {
  const { recording, clock, start } = virtualRecording();
  start({ whenLate: 'catch-up' }, () => 1);
  clock.schedule(25, () => clock.advance(50));
  await clock.runFor(200);
  const kinds = recording.misses().map(({ culprit }) => culprit.kind);
  expect(kinds).toEqual(['code', 'code', 'code', 'code', 'code']);
});

test('work that outlasts its lead is late by its end', async () => {
  const { recording, clock, start } = virtualRecording();
  start({ leadMs: 3 }, once(3, 7));
  await clock.runFor(100);
  expect(recording.misses()).toMatchObject([
    { count: 3, latenessMs: 4, cause: 'overrun', culprit: { kind: 'work' }, culpritMs: 7 },
  ]);
});

test('a loop on a clock at double speed is compared with those on its base', async () => {
  const { recording, clock, start } = virtualRecording();
  start({ name: 'song', clock: new pacer.MediaClock({ clock, speed: 2 }) });
  start({ name: 'hog', origin: 2 }, once(3, 20));
  await clock.runFor(100);
  expect(recording.misses()[0]).toMatchObject({
    name: 'song',
    latenessMs: 34,
    culprit: { kind: 'loop', name: 'hog' },
    culpritMs: 20,
  });
});

test('loops on unrelated clocks never blame each other, and a note says so', async () => {
  const { recording, clock, start } = virtualRecording();
  const other = virtualRecording();
  other.start({ name: 'elsewhere' }, once(2, 80));
  await other.clock.runFor(200);
  start({ name: 'here' });
  clock.schedule(25, () => clock.advance(30));
  await clock.runFor(200);
  expect(recording.misses().find(({ name }) => name === 'here').culprit).toEqual({ kind: 'code' });
  expect(recording.notes().join()).toContain('virtual or custom clock');
});

test('it keeps the latest maxFrames beside the worst 100 stalls, and hears nothing after stop()', async () => {
  const { recording, clock, start } = virtualRecording({ maxFrames: 20 });
  start({}, ({ count }) => (count % 10 === 0 ? 15 : 0));
  await clock.runFor(20_055);
  await recording.stop();
  await recording.stop();
  await clock.runFor(500);
  const counts = recording.misses().map(({ count }) => count);
  expect(counts.slice(100)).toEqual([1991, 2001]);
  expect(recording.notes()[0]).toMatch(/^Of 2005 frames, the first 1985 are no longer kept/);
});

test("under any mix of loops and stalls, it has the loops' own misses", async () => {
  const loop = fc.record({
    fps: fc.constantFrom(30, 60, 144),
    whenLate: fc.constantFrom('skip', 'catch-up', 're-anchor'),
    leadMs: fc.constantFrom(0, 2, 'auto'),
    work: fc.array(fc.constantFrom(0, 0, 0.5, 3, 25), { minLength: 1 }),
  });
  const check = async (loops, stalls) => {
    const { recording, clock, start } = virtualRecording();
    const limiters = loops.map(({ work, ...options }, index) =>
      start({ ...options, name: `${index}` }, ({ count }) => work[count % work.length]),
    );
    for (const time of stalls) clock.schedule(time, () => clock.advance(20));
    await clock.runFor(400);
    await recording.stop();
    const misses = recording.misses();
    for (const limiter of limiters) {
      const own = misses.filter(({ name }) => name === limiter.name);
      const missed = limiter.history().filter(({ miss }) => miss);
      expect(own.map(({ count, cause }) => [count, cause]).sort()).toEqual(
        missed.map(({ count, miss }) => [count, miss]).sort(),
      );
      for (const { culprit, culpritMs } of own) {
        expect(culprit.name).not.toBe(limiter.name);
        expect(culpritMs).toBeGreaterThanOrEqual(0);
      }
    }
  };
  const loops = fc.array(loop, { minLength: 1, maxLength: 4 });
  await fc.assert(fc.asyncProperty(loops, fc.array(fc.nat(400)), check), { numRuns: 60 });
});

test.each([
  [{ maxFrames: 0 }, 'ERR_OUT_OF_RANGE'],
  [{ maxFrames: 1e9 }, 'ERR_OUT_OF_RANGE'],
  [{ profile: 'yes' }, 'ERR_INVALID_ARG_TYPE'],
  [{ maxframes: 5 }, 'ERR_UNKNOWN_OPTION'],
])('%j is refused', (options, code) => {
  expect(() => recordFrames(options)).toThrow(expect.objectContaining({ code }));
});

test('the main entry point does not load the recorder', async () => {
  const loaded = await evaluate(`
    await new pacer.FrameLimiter({ fps: 1000 }).wait();
    return Object.keys(require.cache);`);
  expect(loaded.some((file) => /dist.loops/.test(file))).toBe(true);
  expect(loaded.filter((file) => /dist.trace/.test(file))).toEqual([]);
});

test('a recording that is never stopped keeps no process alive, and opens no port', async () => {
  const url = await evaluate(`
    require('frame-pacer/trace').recordFrames({ profile: true });
    return require('node:inspector').url() ?? null;`);
  expect(url).toBe(null);
});
