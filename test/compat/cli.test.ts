// Holds the released command line, and what bench and doctor save. 94ce596 made its report.json and
// frames.csv in one run, with FLAGS. 5ad759f added nothing to them.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { csvLines } from '../../lib/cli/bench/csv';
import { rowOf } from '../../lib/cli/bench/report';
import { runCommand } from '../support/run-node';
import { scratchFolder } from '../support/scratch';
import { matching } from './matching';
import findings from './released/5ad759f/doctor.json';
import saved from './released/94ce596/report.json';

const FLAGS = '--fps 100 --duration 60ms --work 100us --load 1 --loops 2 --priority normal --json';
const cli = (...args) => runCommand(process.execPath, ['dist/cli/main.js', ...args]);
const cellsOf = (text) =>
  text
    .trimEnd()
    .split(/\r?\n/)
    .map((line) => line.split(','));
const [savedHead, ...savedLines] = cellsOf(
  readFileSync(join(__dirname, 'released/94ce596/frames.csv'), 'utf8'),
);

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
  const [, ...today] = cellsOf(
    [...csvLines([{ entries: [entry], scenario: saved.scenario }])].join(''),
  );
  expect(today.map(parse)).toEqual(matching(lines.map(parse), near));
});

/** The type of each of the doctor's fields that is null on some systems. */
const NULLABLE = {
  fallbackReason: 'string',
  clockSource: 'string',
  measuredTickMs: 'number',
  quotaCores: 'number',
  loadAverage: 'number',
  realtimeLimitMs: 'number',
  reason: 'string',
};

/** Each field's path and type. An array stands for its first item. */
function fieldsOf(value, path = '', key = '') {
  if (Array.isArray(value)) return fieldsOf(value[0], `${path}[]`);
  if (value === null || typeof value !== 'object')
    return [`${path}: ${value === null ? NULLABLE[key] : typeof value}`];
  return Object.entries(value).flatMap(([name, item]) => fieldsOf(item, `${path}.${name}`, name));
}

test('doctor --json gives every released field, in the same units', async () => {
  const { code, stdout } = await cli('doctor', '--json');
  expect(code).toBe(0);
  const today = JSON.parse(stdout);
  expect(fieldsOf(today)).toEqual(expect.arrayContaining(fieldsOf(findings)));
  expect(today.version).toBe(1);
  expect(new Date(today.createdAt).toISOString()).toBe(today.createdAt);
  expect(today.priorities.map(({ requested }) => requested)).toEqual(['high', 'realtime']);
  expect(today.timer.claimedTickMs).toBe(today.backend.resolutionMs);
  // The sleep that it times is of 50 µs, and is never short.
  expect(today.timer.shortestSleepMs).toBeGreaterThanOrEqual(0.049);
  expect(today.backend).not.toHaveProperty('addonPath');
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
  ['doctor -h', /frame-pacer doctor/],
  ['--help', /record/],
  ['record --help', /frame-pacer record/],
  ['record -h', /frame-pacer record/],
])('"frame-pacer %s" still answers', async (line, answer) => {
  expect(await cli(...line.split(' ').filter(Boolean))).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(answer),
  });
});
