// The first lines of a report, from made-up evidence about real time.

import { expect, test } from 'vitest';
import { formatRecording } from '../../lib/cli/record/text';
import { finish } from '../../lib/trace/explain/steps';
import { summarize } from '../../lib/trace/explain/summary';
import { survey } from '../../lib/trace/explain/survey';
import { madeUp } from './made-up';

const summaryOf = (...threads) => finish(summarize(finish(survey(threads))));
const leadOf = (...threads) => summaryOf(...threads).lead.map(({ kind, text }) => [kind, text]);

/** Ten frames of a 10 Hz loop, of which three are woken 2 ms late. */
function harmless(info = {}) {
  const run = madeUp();
  const room = run.loop('room', 100);
  for (let n = 1; n <= 10; n++) room.frame(100 * n, n % 3 ? {} : { latenessMs: 2, cause: 'wake' });
  return { run, room, evidence: () => run.evidence({ seenMs: 1000, endMs: 1000, ...info }) };
}

test('delays that cost nothing leave a run healthy, and the terminal says so first', () => {
  const thread = harmless().evidence();
  const text =
    'The run was healthy: no loop lost a slot or a tick, and the longest delay was 2.0 ms.';
  expect(leadOf(thread)).toEqual([['healthy', text]]);
  expect(formatRecording([thread]).split('\n')[0]).toBe(text);
  expect(summaryOf(thread).culprits).toMatchObject([{ words: 'the OS', costly: false }]);
});

test('one stall that cost slots and ticks comes before thousands of small delays', () => {
  const run = madeUp();
  const world = run.loop('world', 20);
  for (let n = 1; n <= 3000; n++) world.frame(20 * n, { latenessMs: 1.1, cause: 'wake' });
  world.frame(60_150, { latenessMs: 130, cause: 'blocked', skipped: 6, droppedTicks: 2 });
  const { lead, culprits, incidents, loops, totals } = summaryOf(run.evidence());
  expect(lead.map(({ text }) => text)).toEqual([
    'Because of code outside the loops, loops lost 6 slots and 2 ticks. At worst, frame 3001 of world was 130 ms late: code outside the loops held the thread for 130 ms.',
    'Dropped ticks: 2 in world.',
  ]);
  expect(culprits.map(({ kind, costly }) => [kind, costly])).toEqual([
    ['code', true],
    ['os', false],
  ]);
  expect([totals, loops[0], incidents[0]]).toMatchObject([
    { skipped: 6, droppedTicks: 2 },
    { skipped: 6, droppedTicks: 2 },
    { costly: true, count: 3001 },
  ]);
});

test('a short delay that cost a slot outranks a longer one that cost nothing', () => {
  const run = madeUp();
  run.loop('slow', 1000).frame(1000, { latenessMs: 80, cause: 'wake' });
  run.loop('fast', 5).frame(2000, { latenessMs: 6, cause: 'blocked', skipped: 1 });
  expect(summaryOf(run.evidence()).incidents.map(({ label }) => label)).toEqual(['fast', 'slow']);
});

test('a loop that had a whole period to catch up is not healthy, though it skipped nothing', () => {
  const run = madeUp();
  run.loop('room', 10).frame(100, { latenessMs: 45, cause: 'wake' });
  expect(leadOf(run.evidence())).toEqual([
    ['lost', expect.stringMatching(/^Because of the OS, loops fell a period or more behind/)],
  ]);
});

test('stuck loops lead by name, and are listed at the rate that they really had', () => {
  const { run, room } = harmless();
  room.frame(1300, { latenessMs: 200, cause: 'wake', skipped: 2 });
  const stuck = [
    { loop: room.loop, count: 12, forMs: 9900, hasCallback: true },
    { loop: run.loop('lobby', 100).loop, count: 1, tick: 1, forMs: 11_000, hasCallback: true },
    { loop: run.loop('pulled', 100).loop, count: 1, forMs: 2000, hasCallback: false },
  ];
  const thread = run.evidence({ stuck });
  expect(leadOf(thread)).toEqual([
    ['stuck', 'room has been stuck in frame 12 for 9.9 s: its callback has not finished.'],
    ['stuck', 'lobby has been stuck in tick 1 for 11.0 s: its callback has not finished.'],
    ['unsure', expect.stringMatching(/^pulled may be stuck/)],
    ['lost', expect.stringContaining('lost 2 slots')],
  ]);
  expect(summaryOf(thread).loops).toMatchObject([{ rate: 1 }, { rate: 0 }, { rate: 0 }]);
});

test.for([
  ['went on without frames', { seenMs: 9000, endMs: 9200 }, [['healthy', /healthy/]]],
  ['fell silent', { endMs: 4000 }, [['stuck', /stuck for the last 3.0 s.* frame 10 of room/]]],
  [
    'fell silent, and is a worker',
    { endMs: 4000, threadId: 1 },
    [
      ['unsure', /it was terminated, or it is stuck/],
      ['unsure', /^As far as was recorded/],
    ],
  ],
  ['has frames that were never read', { hasGaps: true }, [['unsure', /^As far as was recorded/]]],
])('a thread that %s', ([, info, expected]) => {
  expect(leadOf(harmless(info).evidence())).toEqual(
    expected.map(([kind, pattern]) => [kind, expect.stringMatching(pattern)]),
  );
});

test('a run with no frames is not called healthy', () => {
  expect(leadOf()).toEqual([['unsure', expect.stringMatching(/^No loop ran/)]]);
});

test('a frame that awaited was waiting, and the function with a small share is not named', () => {
  const run = madeUp();
  const room = run.loop('room', 50);
  room.frame(50, { workMs: 151, idleMs: 150 });
  room.frame(201, { latenessMs: 101, cause: 'overrun', skipped: 2 });
  run.tables.samples.add({ function: 'physics', file: 'a.js', line: 1 }, [50, 51]);
  const { culprits, incidents } = summaryOf(run.evidence());
  expect(culprits).toMatchObject([{ words: 'an await inside a frame' }]);
  expect(incidents[0].culprit).toEqual({ kind: 'work', count: 1, waiting: true });
  expect(incidents[0].words).toBe('it was waiting in an await for 150 ms of its 151 ms in frame 1');
});

test.for([
  ['is the likely cause of frames that it slows', 8, { kind: 'gc', likely: true }],
  ['is no excuse for frames that were as slow before', 24, { kind: 'work' }],
])('with no profile, marking %s', ([, usualMs, culprit]) => {
  const run = madeUp();
  const room = run.loop('room', 20);
  for (let n = 0; n < 40; n++) room.frame(25 * n, { workMs: usualMs });
  run.tables.pauses.add('incremental', [999, 999.5]);
  room.frame(1000, { workMs: 25 });
  room.frame(1025, { latenessMs: 5, cause: 'overrun' });
  run.tables.pauses.add('major', [1030, 1031]);
  room.frame(1040, { workMs: 25 });
  room.frame(1065, { latenessMs: 5, cause: 'overrun' });
  const { incidents } = summaryOf(run.evidence());
  expect(incidents).toMatchObject([{ culprit }, { culprit: { kind: 'work' } }]);
});

test.for([
  ['one of them', [34]],
  ['several of them', [12, 11, 11]],
])('30 light loops, of which %s lost the core, are late because of the OS', ([, waitsMs]) => {
  const run = madeUp();
  let [time, waitedMs] = [100, 0];
  run.tables.readings.add(null, [time, 0, 0]);
  for (let n = 0; n < 30; n++) {
    const workMs = 0.15 + (waitsMs[n] ?? 0);
    const late = time > 101 ? { latenessMs: time - 100, cause: 'blocked' } : {};
    run.loop(`room-${n}`, 20).frame(time, { workMs, ...late });
    time += workMs;
    waitedMs += waitsMs[n] ?? 0;
    run.tables.readings.add(null, [time, waitedMs, 0]);
  }
  expect(summaryOf(run.evidence()).culprits).toMatchObject([{ words: 'the OS' }]);
});

test('a wait for a core between light frames is not the work of other code', () => {
  const run = madeUp();
  run.tables.readings.add(null, [100, 0, 0]);
  run.loop('first', 20).frame(100, { workMs: 3 });
  run.loop('second', 20).frame(122, { workMs: 3, latenessMs: 22, cause: 'blocked' });
  run.tables.readings.add(null, [122, 19, 0]);
  expect(summaryOf(run.evidence()).culprits).toMatchObject([{ words: 'the OS' }]);
});

test('a last frame that began late and ran long is one late frame, which lost its slots once', () => {
  const run = madeUp();
  run.tables.pauses.add('major', [100, 160]);
  run.loop('room', 10).frame(130, { latenessMs: 30, cause: 'blocked', skipped: 3, workMs: 30 });
  expect(summaryOf(run.evidence()).culprits).toMatchObject([{ kind: 'gc', misses: 1, skipped: 3 }]);
});
