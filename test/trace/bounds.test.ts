// The recording's own work and memory stay within bounds, and it says what that has cost.

import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { encodeBatch } from '../../lib/cli/record/journal';
import { JournalReader } from '../../lib/cli/record/journal-reader';
import { END, FRAME, makeTables, START } from '../../lib/trace/evidence';
import { finish } from '../../lib/trace/explain/steps';
import { summarize } from '../../lib/trace/explain/summary';
import { survey } from '../../lib/trace/explain/survey';
import { Store } from '../../lib/trace/store';
import { evaluate } from '../support/run-node';
import { scratchFolder } from '../support/scratch';

const LOOP = { id: 1, name: 'match', base: 1 };
const THREAD = { pid: process.pid, threadId: 0, originMs: 0, notes: [] };

/** Adds the frame of a 100 Hz loop. */
function addFrame({ frames }, count, lateMs = 0) {
  const row = Array(frames.width).fill(0);
  row[START] = row[END] = row[FRAME.time] = 10 * count + lateMs;
  row[FRAME.count] = count;
  row[FRAME.scale] = 1;
  row[FRAME.deltaMs] = row[FRAME.periodMs] = 10;
  row[FRAME.latenessMs] = lateMs;
  row[FRAME.miss] = lateMs > 0 ? 2 : 0;
  frames.add(LOOP, row);
}

/** Writes the journal of a worker that was terminated, in batches as a real one does. */
function writeJournal(folder, threadId, frames, lateMs) {
  const [tables, numbers, batches] = [makeTables(128), new Map(), []];
  for (let count = 1, written = 0; count <= frames; count++) {
    addFrame(tables, count, lateMs(count));
    if (count % 128 > 0 && count < frames) continue;
    const progress = { thread: { ...THREAD, threadId }, frames: count };
    batches.push(encodeBatch(progress, [['frames', tables.frames.rows(count - written)]], numbers));
    written = count;
  }
  writeFileSync(join(folder, `${process.pid}-${threadId}-0.000000000`), Buffer.concat(batches));
}

function readAsTheyEnd(write) {
  const folder = join(scratchFolder(), 'journals');
  mkdirSync(folder);
  const reader = new JournalReader(folder, 30_000);
  write(folder);
  for (let reading = 0; reading < 20; reading++) reader.read(false);
  expect(readdirSync(folder)).toEqual([]);
  return reader.finish(0);
}

const sum = (threads, figure) => threads.reduce((total, thread) => total + figure(thread), 0);

test('150 workers share one bound, and the totals and worst stalls are of them all', () => {
  const threads = readAsTheyEnd((folder) => {
    for (let id = 1; id <= 150; id++) {
      writeJournal(folder, id, 2000, (count) => (count % 100 === 5 ? 2 + id / 100 + 1 / count : 0));
    }
  });
  expect(sum(threads, ({ stored }) => stored.length)).toBeLessThan(70_000);
  expect(sum(threads, ({ past }) => past.stalls.worst.length)).toBe(100);
  const { totals, incidents, notes } = finish(summarize(finish(survey(threads))));
  expect(totals).toMatchObject({ loops: 150, frames: 300_000, misses: 3000, keptFrames: 30_000 });
  expect(incidents[0]).toMatchObject({ label: 'match (worker 150)', count: 5, kept: false });
  expect(notes).toEqual([expect.stringContaining('Only the latest frames of each thread')]);
});

test('of more ended threads than it can keep, the mildest go, and a note says so', () => {
  const threads = readAsTheyEnd((folder) => {
    for (let id = 1; id <= 1010; id++) writeJournal(folder, id, 1, () => (id > 10 ? 5 : 2));
  });
  expect([threads.length, threads[0].threadId]).toEqual([1000, 11]);
  expect(threads.flatMap(({ notes }) => notes).join()).toMatch(/^10 threads .* 2.0 ms late/);
});

test('misses that queued behind one pause are all counted, under its culprit', () => {
  const store = new Store(1000);
  const { frames, stints, pauses } = store.tables;
  pauses.add('minor', [100, 104]);
  for (let id = 1; id <= 300; id++) {
    const row = Array(frames.width).fill(0);
    row[START] = row[END] = 104 + id / 500;
    row[FRAME.latenessMs] = row[START] - (100 + id / 200);
    [row[FRAME.scale], row[FRAME.miss], row[FRAME.periodMs]] = [1, 2, 16];
    const loop = { id, name: undefined, base: 0 };
    frames.add(loop, row);
    stints.add(loop, [row[START], row[END], 0, 1, 0, 0]);
  }
  const { totals, culprits } = finish(summarize(finish(survey([store.evidence(THREAD, NaN)]))));
  expect(totals.misses).toBe(300);
  expect(culprits).toMatchObject([{ kind: 'gc', stalls: 1, misses: 300 }]);
});

test('a frame that leaves a gap does no summing up, and what is lost for that is told', async () => {
  const store = new Store(10);
  for (let count = 1; count <= 100_000; count++) {
    addFrame(store.tables, count);
    store.afterFrame(true);
  }
  const notes = () => store.evidence(THREAD, NaN).notes.join();
  expect(store.past).toBeUndefined();
  expect(notes()).toContain('too busy to sum up 67232 early frames');
  await expect.poll(() => store.past?.counts.frames, { timeout: 20_000 }).toBeGreaterThan(99_000);
  expect(notes()).toContain('too busy to sum up 67232 early frames');
});

test('a save ends on a thread that has no gaps, while a virtual clock is the default', async () => {
  const path = join(scratchFolder(), 'ticks.csv');
  const lines = await evaluate(`
    const recording = require('frame-pacer/trace').recordFrames({ maxFrames: 20_000 });
    const limiter = new pacer.FrameLimiter({ fps: Infinity });
    await new Promise((full) => limiter.start(({ count }) => void (count === 20_001 && full())));
    const testing = require('frame-pacer/testing');
    testing.setDefaultClock(new testing.VirtualClock());
    await recording.save(${JSON.stringify(path)});
    limiter.stop();
    return require('node:fs').readFileSync(${JSON.stringify(path)}, 'utf8').split('\\n').length;`);
  expect(lines).toBe(20_002);
});
