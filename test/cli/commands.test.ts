import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { makeReport } from '../../lib/cli/bench/report';
import { noteLines } from '../../lib/cli/bench/text';
import { openTab } from '../support/browsers';
import { evaluate, runCommand } from '../support/run-node';
import { scratchFolder } from '../support/scratch';

const cli = (...args) => runCommand(process.execPath, ['dist/cli/main.js', ...args]);
const scenario = { rates: [100], loops: 1, workMs: 0, load: 0, durationMs: 40 };
const entry = (name) => ({
  contender: { id: 'x', name, blocks: false },
  rounds: [
    { stamps: [[0, 10, 20.04]], cpuMs: 1, wallMs: 20 },
    { stamps: [[500, 512, 519.96]], cpuMs: 3, wallMs: 20 },
  ],
  loopDelayP99Ms: null,
});

test('a row counts intervals within rounds, never the gap between them', () => {
  expect(makeReport([entry('x')], scenario).rows[0]).toMatchObject({
    samples: 4,
    fps: expect.closeTo(100),
    within50us: 0.5,
    cpuShare: 0.1,
    jitterMs: { p50: expect.closeTo(0.04, 6), max: expect.closeTo(2.04, 6) },
  });
});

test.each([
  ['win32 10.0.22631', 'x64', 'js', true],
  ['win32 10.0.22631', 'arm64', 'native', true],
  ['win32 10.0.22631', 'x64', 'native', false],
  ['darwin 24.0.0', 'arm64', 'js', false],
])(
  'on %s %s with the %s back end, a warning of coarse CPU time is %s',
  (os, arch, backend, warns) => {
    const report = { rows: [], scenario, machine: { os, arch }, backend: { backend } };
    expect(noteLines(report).some((line) => line.includes('far too low'))).toBe(warns);
  },
);

test.runIf(process.env.FRAME_PACER_BACKEND !== 'js')(
  'a round counts CPU time where Node counts it in coarse steps',
  async () => {
    const { cpuMs } = await evaluate(`
    process.cpuUsage = () => ({ user: 0, system: 0 });
    const spin = require('./dist/cli/bench/contenders').BUILT_IN.find(({ id }) => id === 'pure-spin');
    const plan = { rates: [1000], loops: 1, workMs: 0, warmUpMs: 0, durationMs: 10 };
    return require('./dist/cli/bench/round').runRound(spin, plan);
  `);
    expect(cpuMs).toBeGreaterThan(0);
  },
);

test('bench saves JSON and CSV that agree, with load, loops, work and priority', async () => {
  const csv = join(scratchFolder(), 'frames.csv');
  const flags = '--fps 100 --duration 300ms --work 100us --load 1 --loops 3 --priority high --json';
  const report = JSON.parse((await cli('bench', ...flags.split(' '), '--csv', csv)).stdout);
  expect(report).toMatchObject({
    version: 1,
    scenario: { rates: [100], load: 1, loops: 3, workMs: 0.1 },
  });
  expect(report.rows.map((row) => [row.id, row.priority?.requested])).toEqual([
    ['async', 'high'],
    ['no-spin', 'high'],
    ['set-interval', undefined],
    ['set-timeout', undefined],
  ]);
  const [head, ...lines] = readFileSync(csv, 'utf8').trimEnd().split('\n');
  expect(head).toBe('contender,round,loop,time_ms,interval_ms,jitter_ms,program');
  expect(report.working.scenario).toMatchObject({ ...report.scenario, program: { name: 'api' } });
  expect(report.working.rows.map((row) => [row.id, row.priority?.requested])).toEqual([
    ['working-async', 'high'],
    ['working-set-interval', undefined],
  ]);
  for (const { otherWork } of report.working.rows) {
    expect(otherWork.served).toBeGreaterThan(0);
    expect(otherWork.served).toBeLessThanOrEqual(otherWork.sent);
    expect(otherWork.waitMs.p50).toBeGreaterThan(0);
  }
  for (const { id, samples } of [...report.rows, ...report.working.rows]) {
    expect(samples).toBeGreaterThan(0);
    expect(lines.filter((line) => line.startsWith(`${id},`))).toHaveLength(samples);
  }
});

test.each([[['bench', '--fps', 'fast\nline']], [['bench', '-x']], [['doctor', 'now']], [['nope']]])(
  '%j gets one line and a non-zero exit',
  async (args) => {
    expect(await cli(...args)).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringMatching(/^frame-pacer: .+\n$/),
    });
  },
);

// These need /proc and /dev/full.
describe.runIf(process.platform === 'linux')('bench, when things go wrong', () => {
  test.each(['SIGTERM', 'SIGINT', 'SIGHUP'])(
    'leaves no process behind after %s',
    async (signal) => {
      const bench = spawn(process.execPath, ['dist/cli/main.js', 'bench'], { stdio: 'ignore' });
      onTestFinished(() => void bench.kill());
      const firstChild = () => {
        const list = readFileSync(`/proc/${bench.pid}/task/${bench.pid}/children`, 'utf8');
        const pid = Number.parseInt(list, 10);
        expect(readFileSync(`/proc/${pid}/cmdline`, 'utf8')).toContain('child.js');
        return pid;
      };
      const child = await vi.waitFor(firstChild, { timeout: 20_000, interval: 10 });
      // A stopped process, like one in the middle of a spin, cannot notice that its parent has gone.
      process.kill(child, 'SIGSTOP');
      bench.kill(signal);
      expect(await once(bench, 'exit')).toEqual([null, signal]);
      expect(() => process.kill(child, 'SIGKILL')).toThrow('ESRCH');
    },
  );

  test('names each output that fails, standard output included, and saves the rest', async () => {
    const html = join(scratchFolder(), 'report.html');
    const line =
      '"$0" dist/cli/main.js bench --duration 20ms --loops 2 --csv /dev/full --html "$1" > /dev/full';
    const { code, stderr } = await runCommand('sh', ['-c', line, process.execPath, html]);
    expect(code).toBe(1);
    expect(stderr).toMatch(
      /^frame-pacer: cannot write to standard output: ENOSPC.*; cannot write to "\/dev\/full": ENOSPC.*\n$/,
    );
    expect(readFileSync(html, 'utf8')).toMatch(/<\/html>/);
  });
});

test('--help lists every flag', async () => {
  const { stdout } = await cli('bench', '--help');
  expect(stdout.match(/^ {2}--\w+/gm)).toHaveLength(10);
});

test('bench prints every row, and its page draws three charts of each program with no network', async (context) => {
  const file = join(scratchFolder(), 'report.html');
  const { code, stdout, stderr } = await cli('bench', '--duration', '200ms', '--html', file);
  expect([code, stderr]).toEqual([0, '']);
  expect(stdout.match(/ (yes|no) +\d+$/gm)).toHaveLength(7);
  expect(stdout).toMatch(/In a working program.*setInterval [^\n]* \d+\/\d+ .*In an idle program/s);
  expect(stdout).toMatch(/Back end: native.*Too few samples for a P99/s);

  const page = await openTab(context, 'Chromium');
  const trouble = [];
  page.on('pageerror', (error) => trouble.push(error));
  page.on('request', (request) => request.url().endsWith('.html') || trouble.push(request.url()));
  await page.goto(pathToFileURL(file).href);
  expect(await page.$$('tr')).toHaveLength(11);
  // Axes and labels are grey, so colour means that data was drawn.
  const coloured = await page.$$eval('canvas', (canvases) =>
    canvases.map((canvas) => {
      const { data } = canvas.getContext('2d').getImageData(0, 100, canvas.width, canvas.height);
      return data.some(
        (red, at) => at % 4 === 0 && data[at + 3] > 200 && Math.abs(red - data[at + 2]) > 100,
      );
    }),
  );
  expect(coloured).toEqual(Array(6).fill(true));
  expect(trouble).toEqual([]);
});
