// What is known of a run that is far longer than the frames that are kept.

import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { formatRecording } from '../../lib/cli/record/text';
import { missesOf } from '../../lib/trace/explain/misses';
import { finish } from '../../lib/trace/explain/steps';
import { summarize } from '../../lib/trace/explain/summary';
import { survey } from '../../lib/trace/explain/survey';
import { Recorder } from '../../lib/trace/recorder';
import { Store } from '../../lib/trace/store';
import { madeUp } from './made-up';
import { load, once, pacer } from './support';

const { VirtualClock } = load('frame-pacer/testing');

const summaryOf = (...threads) => finish(summarize(finish(survey(threads))));

/** Records until the test ends, or `stop()`. */
function record(maxFrames) {
  const store = new Store(maxFrames);
  const recorder = new Recorder(store.tables, false, store.afterFrame);
  let closed = false;
  const stop = () => {
    if (!closed) recorder.close();
    closed = true;
  };
  onTestFinished(stop);
  return { stop, evidence: () => store.evidence(recorder.thread, NaN) };
}

function virtualLoops() {
  const clock = new VirtualClock();
  const start = (options, work = () => 0) =>
    new pacer.FrameLimiter({ fps: 100, statsWindow: 16, clock, ...options }).start((frame) => {
      clock.advance(work(frame));
    });
  return { clock, start };
}

/** Runs `frames` frames of a blocking loop, and stops it. */
function runLoop(clock, name, frames, work = () => 0) {
  const limiter = new pacer.FrameLimiter({ fps: 100, name, statsWindow: 16, clock });
  for (let count = 0; count < frames; count++) clock.advance(work(limiter.waitSync()));
  limiter.stop();
}

test('early stalls of one room in 50 lead the summary, long after their frames have gone', async () => {
  const { evidence } = record(1000);
  const { clock, start } = virtualLoops();
  for (let room = 0; room < 50; room++) {
    const slow = ({ count }) => (count <= 200 && count % 40 === 0 ? 200 : 0);
    const noise = ({ count }) => (count % 100 === 0 ? 3 : 0);
    start({ name: `room-${room}`, fps: 20, origin: room }, { 29: slow, 3: noise }[room]);
  }
  await clock.runFor(50_000);

  const thread = evidence();
  expect(thread.dropped).toBeGreaterThan(10_000);
  const { totals, culprits, loops, incidents } = summaryOf(thread);
  expect(totals).toMatchObject({ loops: 50, frames: 49_250, keptFrames: 1000 });
  expect([totals.keptFromMs, totals.durationMs]).toEqual([49_000, 49_999]);
  expect(culprits[0]).toMatchObject({ stalls: 5, misses: 250, totalMs: 995, worstMs: 199 });
  expect(loops.slice(0, 2).map(({ label }) => label)).toEqual(['room-29', 'room-3']);
  for (const { words, kept, atMs, count, around } of incidents.slice(0, 5)) {
    expect([words, kept]).toEqual([
      expect.stringMatching(/^room-29 held the thread for 200 ms in frame \d+0$/),
      false,
    ]);
    expect(atMs).toBeLessThan(12_000);
    expect(around.map((near) => near.count - count + 30)).toEqual([...Array(61).keys()]);
    expect(around[30]).toMatchObject({ atMs, latenessMs: 199, late: true });
  }
  expect(missesOf(thread).slice(0, 5)).toMatchObject(
    Array(5).fill({ latenessMs: 199, culprit: { kind: 'loop', name: 'room-29' } }),
  );

  const text = formatRecording([thread]);
  expect(text).toMatch(
    /^Because of the work of room-29, .*\n\n.*49250 frames in 50.0 s.*\n\nCulprit.*\nthe work of room-29 +5 +250 +995 ms/,
  );
  expect(text).toMatch(/Delay caused\nroom-29 .* 995 ms\n(.*\n){7}and 42 more loops\n/);
  expect(text).toContain(
    'the first 48250 are no longer kept. Each P99 is of the rest, which span 1.0 s',
  );
});

test('summing up as it goes gives what reading every frame at the end would', async () => {
  const loop = fc.record({
    fps: fc.constantFrom(100, 250),
    whenLate: fc.constantFrom('skip', 'catch-up', 're-anchor'),
    leadMs: fc.constantFrom(0, 2),
    every: fc.constantFrom(7, 50, 1001),
  });
  const check = async (loops) => {
    const [short, whole] = [record(10), record(1_000_000)];
    const { clock, start } = virtualLoops();
    for (const { every, ...options } of loops) {
      start(options, ({ count }) => (count % every ? 0.125 : (count * 7919) % 13));
    }
    while (short.evidence().dropped === 0) await clock.runFor(10_000);
    const [actual, expected] = [short, whole].map(({ evidence, stop }) => {
      stop();
      const { totals, culprits, incidents, loops } = summaryOf(evidence());
      return {
        totals: [totals.frames, totals.misses, totals.durationMs],
        culprits,
        worstMs: incidents.map(({ latenessMs }) => latenessMs),
        loops: loops.map(({ p99sMs, ...rest }) => rest),
      };
    });
    expect(actual).toEqual(expected);
  };
  await fc.assert(fc.asyncProperty(fc.array(loop, { minLength: 2, maxLength: 4 }), check), {
    numRuns: 3,
    endOnFailure: true,
  });
});

test('what it holds stays bounded while slow loops come and go, and a note says what went', () => {
  const { evidence } = record(10);
  const clock = new VirtualClock();
  for (let id = 1; id <= 20_000; id++) runLoop(clock, `room-${id}`, 3, once(2, id === 7 ? 90 : 15));
  const thread = evidence();
  const { past, notes } = thread;
  expect(past.loops.size).toBeLessThan(8000);
  expect(past.stalls.groups.size).toBe(1000);
  expect(notes.join()).toMatch(/only the 1000 .* are listed.*only the 1000 .* are listed/);
  const { totals, culprits, loops } = summaryOf(thread);
  expect(totals).toMatchObject({ loops: 20_000, frames: 60_000, misses: 20_000 });
  expect([culprits[0].words, loops[0].label]).toEqual(['the work of room-7', 'room-7']);
  expect(formatRecording([thread]).split('\n').length).toBeLessThan(40);
});

test('a function that is slow 500 times, in any loop or thread, is one line', () => {
  const threads = [1, 2].map((threadId) => {
    const store = new Store(10);
    const { samples } = store.tables;
    const run = madeUp(store.tables);
    const loops = [undefined, undefined].map((name) => run.loop(name, 10));
    for (let stall = 0; stall < 250; stall++) {
      const at = stall * 100;
      loops[stall % 2].frame(at, { workMs: 30 });
      loops[stall % 2].frame(at + 30, { cause: 'overrun', latenessMs: 20 });
      // More runs of samples than a table holds, so the early stalls must be summed up in time.
      for (let run = 0; run < 300; run++) {
        samples.add(SAVE_WORLD, [at + run / 10, at + (run + 1) / 10]);
      }
      store.catchUp();
    }
    return store.evidence({ pid: 1, threadId, originMs: 0, notes: [] }, NaN);
  });
  expect(summaryOf(...threads).culprits).toMatchObject([
    { words: 'saveWorld (db.js:88)', stalls: 500, totalMs: 10_000, worstMs: 20 },
  ]);
});
const SAVE_WORLD = { function: 'saveWorld', file: '/srv/db.js', line: 88 };

test('a GameLoop is told in the ticks that update was given, and in ticks a second', async () => {
  const { evidence } = record(1000);
  const clock = new VirtualClock();
  clock.advance(100_005);
  const update = (_stepMs, tick) => void clock.advance(tick === 6030 ? 60 : 0);
  new pacer.GameLoop({ name: 'world', tickRate: 60, origin: 0, clock, update }).start();
  await clock.runFor(5000);
  expect(missesOf(evidence())).toMatchObject([
    { count: 31, tick: 6031, culprit: { kind: 'work', tick: 6030, ticks: 1 } },
  ]);
  const text = formatRecording([evidence()]);
  expect(text).toContain('world  tick 6031  43.3 ms late  its own work took 60 ms in tick 6030');
  expect(text).toMatch(/^Because of the work of world, loops ran 3 ticks late, but dropped none/);
  expect(text).toMatch(/world +298 +60.00 ticks\/s.* 1 +- +43 ms/);
});

test("another loop's frame of several ticks is named by all of them, across a reset", async () => {
  const { evidence } = record(1000);
  const { clock, start } = virtualLoops();
  const update = (_stepMs, tick) => {
    if (tick !== 8) return;
    game.resetStats();
    clock.advance(25);
  };
  const game = new pacer.GameLoop({
    name: 'world',
    maxTicksPerFrame: 5,
    tickRate: 60,
    fps: 20,
    clock,
    update,
  }).start();
  start({ name: 'victim', origin: 5 });
  await clock.runFor(500);
  expect(formatRecording([evidence()])).toMatch(
    /victim +frame 16 .* world held the thread for 25 ms in ticks 7 to 9/,
  );
});

test('a last frame that runs long is among the worst, though no frame follows it', () => {
  const { evidence } = record(1000);
  runLoop(new VirtualClock(), 'room', 5, once(5, 2000));
  const text = formatRecording([evidence()]);
  expect(text).toContain('room  frame 5  1990.0 ms late  its own work took 2000 ms');
  expect(text).not.toContain('none of them late');
});

test("an overrun names the guilty frame, and a loop's name cannot steer the terminal", () => {
  const { evidence } = record(1000);
  runLoop(new VirtualClock(), 'a\x1b[2J', 6, once(3, 44));
  const text = formatRecording([evidence()]);
  expect(text).toContain(
    'a\\u001b[2J  frame 4  34.0 ms late  its own work took 44 ms in frame 3\n',
  );
  expect(text).not.toContain('\x1b');
});

test('dropped ticks are told by loop, with the stall that dropped them', async () => {
  const { evidence } = record(1000);
  const clock = new VirtualClock();
  const options = { maxTicksPerFrame: 5, clock, update() {} };
  const games = [100, 200].map((tickRate) =>
    new pacer.GameLoop({ ...options, name: `at-${tickRate}`, tickRate }).start(),
  );
  clock.schedule(101, () => clock.advance(150));
  await clock.runFor(1000);
  const [few, many] = games.map((game) => game.counts().droppedTicks);
  const { lead } = summaryOf(evidence());
  expect(few).toBeGreaterThan(5);
  expect(lead.map(({ text }) => text)).toEqual([
    expect.stringMatching(
      `^Because of code outside the loops, loops lost ${few + many} ticks, and ran 10 ticks late`,
    ),
    `Dropped ticks: ${many} in at-200, ${few} in at-100.`,
  ]);
});

test('a room that stays within its own period is named, with its frame, for the delay of others', async () => {
  const { evidence } = record(1000);
  const { clock, start } = virtualLoops();
  start({ name: 'heavy', fps: 20 }, ({ count }) => (count % 4 ? 1 : 30));
  start({ name: 'light', fps: 20, origin: 5 });
  await clock.runFor(700);
  const { loops, incidents } = summaryOf(evidence());
  expect(loops[0]).toMatchObject({ label: 'heavy', misses: 0, causedMs: 75 });
  expect(incidents.map(({ guilty, culprit }) => [guilty.name, culprit.count])).toEqual(
    [4, 8, 12].map((count) => ['heavy', count]),
  );
});

test('the ticks that a GameLoop runs to catch up are not a second culprit', async () => {
  const { evidence } = record(1000);
  const clock = new VirtualClock();
  new pacer.GameLoop({ tickRate: 100, clock, update: () => clock.advance(4) }).start();
  clock.schedule(105, () => clock.advance(55));
  await clock.runFor(500);
  const { culprits } = summaryOf(evidence());
  expect(culprits).toMatchObject([{ kind: 'code' }]);
  expect(culprits[0].misses).toBeGreaterThan(1);
});
