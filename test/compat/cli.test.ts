// Holds the command line of version 0.1.0, and the formats that it saved. That version made
// released/report.json and released/frames.csv in one run, with FLAGS.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { csvLines } from '../../lib/cli/bench/csv';
import { rowOf } from '../../lib/cli/bench/report';
import { runCommand } from '../support/run-node';
import { scratchFolder } from '../support/scratch';
import saved from './released/report.json';

const FLAGS = '--fps 100 --duration 60ms --work 100us --load 1 --loops 2 --priority normal --json';
const cli = (...args) => runCommand(process.execPath, ['dist/cli/main.js', ...args]);
const cellsOf = (text) =>
  text
    .trimEnd()
    .split(/\r?\n/)
    .map((line) => line.split(','));
const [savedHead, ...savedLines] = cellsOf(
  readFileSync(join(__dirname, 'released/frames.csv'), 'utf8'),
);

/** The same structure, with each value that is not null turned into a matcher by `like`. */
function matching(value, like) {
  if (value === null) return null;
  if (typeof value !== 'object') return like(value);
  if (Array.isArray(value)) return value.map((item) => matching(item, like));
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, matching(item, like)]),
  );
}

test('bench takes every released flag, and saves every released field and column', async () => {
  const [csv, html] = ['frames.csv', 'page.html'].map((name) => join(scratchFolder(), name));
  // A longer run than the saved one, so that no row is empty on a busy machine.
  const flags = FLAGS.replace('60ms', '300ms').split(' ');
  const { code, stdout } = await cli('bench', ...flags, '--csv', csv, '--html', html);
  expect(code).toBe(0);

  const report = JSON.parse(stdout);
  const { rows, ...rest } = matching(saved, (value) => expect.any(value.constructor));
  expect(report).toMatchObject(rest);
  expect(report).toMatchObject({ version: 1, scenario: { ...saved.scenario, durationMs: 300 } });
  expect(saved.rows.map(({ id }) => report.rows.find((row) => row.id === id))).toMatchObject(rows);
  expect(cellsOf(readFileSync(csv, 'utf8'))[0].slice(0, savedHead.length)).toEqual(savedHead);
  expect(readFileSync(html, 'utf8')).toMatch(/^<!doctype html>/);
});

test.each(saved.rows)('the saved frames of $id still give its saved figures and lines', (row) => {
  const lines = savedLines.filter(([id]) => id === row.id);
  const stamps = ['0', '1'].map((loop) => {
    const own = lines.filter((cells) => cells[2] === loop).map((cells) => cells.map(Number));
    const [, , , firstTime, firstIntervalMs] = own[0];
    return [firstTime - firstIntervalMs, ...own.map((cells) => cells[3])];
  });
  const round = { stamps, cpuMs: 60 * row.cpuShare, wallMs: 60, priority: row.priority };
  const entry = { contender: row, rounds: [round], loopDelayP99Ms: null };
  const near = (value) => (typeof value === 'number' ? expect.closeTo(value, 3) : value);
  expect(rowOf(entry, saved.scenario)).toMatchObject(matching(row, near));

  const parse = ([id, ...numbers]) => [id, ...numbers.slice(0, savedHead.length - 1).map(Number)];
  const [, ...today] = cellsOf([...csvLines([entry], saved.scenario)].join(''));
  expect(today.map(parse)).toEqual(matching(lines.map(parse), near));
});

test.each([
  ['', /bench[\s\S]*doctor/],
  ['help', /bench[\s\S]*doctor/],
  ['--help', /bench[\s\S]*doctor/],
  ['-h', /bench[\s\S]*doctor/],
  ['--version', /^\d+\.\d+\.\d+/],
  ['bench --help', /frame-pacer bench/],
  ['bench -h', /frame-pacer bench/],
  ['doctor --help', /frame-pacer doctor/],
])('"frame-pacer %s" still answers', async (line, answer) => {
  expect(await cli(...line.split(' ').filter(Boolean))).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(answer),
  });
});
