// Holds version 1 of the recorder's JSON, and its CSV. 5ad759f made the saved files by running
// PROGRAM, whose frames are the same in every run, so each figure must come out the same too.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCommand } from '../support/run-node';
import { scratchFolder } from '../support/scratch';
import { matching } from './matching';
import savedMisses from './released/5ad759f/misses.json';
import savedTrace from './released/5ad759f/recording.json';

const PROGRAM = 'test/compat/program/5ad759f/recorded.mjs';
const read = (file) => readFileSync(file, 'utf8');
const savedCsv = read(join(__dirname, 'released/5ad759f/recording.csv'));
const savedHead = savedCsv.split(/\r?\n/)[0].split(',');

async function succeed(...args) {
  const result = await runCommand(process.execPath, args);
  expect(result.code, result.stderr).toBe(0);
  return result.stdout;
}

/** The released columns of each line, without the process id. Quotes are left as they are. */
const rowsOf = (csv) =>
  csv
    .trimEnd()
    .split(/\r?\n/)
    .map((line) => line.split(/,(?=(?:[^"]*"[^"]*")*[^"]*$)/).slice(1, savedHead.length));

/** Takes out what differs between runs, and the sentences, whose wording may change. */
function steady({ traceEvents, framePacer, ...rest }) {
  const origin = traceEvents.find(({ ph }) => ph === 'X').ts;
  const events = traceEvents
    // A real collection can fall in the middle of any run.
    .filter(({ name }) => !name.startsWith('gc: '))
    .map(({ pid, ts, args, ...event }) => ({
      ...event,
      pid: typeof pid,
      ts: event.ph === 'M' ? ts : ts - origin,
      args: { ...args, summary: typeof args.summary },
    }));
  const notes = [...new Set(framePacer.notes.map((note) => typeof note))];
  return { ...rest, events, framePacer: { ...framePacer, notes } };
}

const near = (value) => (typeof value === 'number' ? expect.closeTo(value, 2) : value);

function expectReleasedTrace(file) {
  expect(steady(JSON.parse(read(file)))).toMatchObject(matching(steady(savedTrace), near));
}

function expectReleasedCsv(file) {
  expect(read(file)).toMatch(/^pid,.*\n\d+,/);
  expect(rowsOf(read(file))).toEqual(rowsOf(savedCsv));
}

function expectPage(file) {
  expect(read(file)).toMatch(/^<!doctype html>/);
}

const FORMATS = [
  ['json', expectReleasedTrace],
  ['csv', expectReleasedCsv],
  ['html', expectPage],
  ['htm', expectPage],
];

test('recordFrames() gives the released misses, and saves the released formats', async () => {
  const folder = scratchFolder();
  const files = FORMATS.map(([extension]) => join(folder, `saved.${extension}`));
  const { misses, notes } = JSON.parse(await succeed(PROGRAM, ...files));
  expect(misses).toMatchObject(savedMisses.misses);
  expect(notes).toContainEqual(expect.any(String));
  for (const [index, [, expectReleased]] of FORMATS.entries()) expectReleased(files[index]);
});

test.each(FORMATS.slice(0, 3))(
  'the record command saves the same .%s',
  async (extension, check) => {
    const file = join(scratchFolder(), `saved.${extension}`);
    const flags = ['--out', file, '--max-frames', '100', '--'];
    await succeed('dist/cli/main.js', 'record', ...flags, process.execPath, PROGRAM);
    check(file);
  },
);

test('record takes --profile and a command with no "--", and saves collections', async () => {
  const file = join(scratchFolder(), 'saved.json');
  const script = `
    const limiter = new (require('frame-pacer').FrameLimiter)({ fps: 200 });
    limiter.start(({ count }) => (count === 2 ? gc() : count === 6 && void limiter.stop()));`;
  const command = [process.execPath, '--expose-gc', '-e', script];
  await succeed('dist/cli/main.js', 'record', '--profile', '--out', file, ...command);
  const [pid, tid, ts, dur] = Array(4).fill(expect.any(Number));
  expect(JSON.parse(read(file)).traceEvents).toContainEqual(
    expect.objectContaining({ ph: 'X', cat: 'frame-pacer', name: 'gc: major', pid, tid, ts, dur }),
  );
});
