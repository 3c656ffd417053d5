import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { makeReport } from '../../lib/cli/bench/report';
import { runCommand } from '../support/run-node';
import { scratchFolder } from '../support/scratch';
import { openPage } from '../support/tools';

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

test('bench prints every row, the back end, and that it has too few samples', async () => {
  const { code, stdout, stderr } = await cli('bench', '--duration', '100ms');
  expect([code, stderr]).toEqual([0, '']);
  expect(stdout.match(/ (yes|no) +\d+$/gm)).toHaveLength(7);
  expect(stdout).toMatch(/Back end: native[\s\S]*Too few samples for a P99/);
});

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
  expect(head).toBe('contender,round,loop,time_ms,interval_ms,jitter_ms');
  for (const { id, samples } of report.rows) {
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

test('--help lists every flag', async () => {
  const { stdout } = await cli('bench', '--help');
  expect(stdout.match(/^ {2}--\w+/gm)).toHaveLength(10);
});

test('the HTML page draws three charts with no network, and text stays text', async (context) => {
  const page = await openPage(context);
  const trouble = [];
  page.on('pageerror', (error) => trouble.push(error));
  page.on('request', (request) => request.url().endsWith('.html') || trouble.push(request.url()));
  const file = join(scratchFolder(), 'report.html');

  await cli('bench', '--duration', '200ms', '--html', file);
  await page.goto(pathToFileURL(file).href);
  expect(await page.locator('tr').count()).toBe(8);
  // Axes and labels are grey, so colour means that data was drawn.
  const coloured = await page.$$eval('canvas', (canvases) =>
    canvases.map((canvas) => {
      const { data } = canvas.getContext('2d').getImageData(0, 100, canvas.width, canvas.height);
      return data.some(
        (red, at) => at % 4 === 0 && data[at + 3] > 200 && Math.abs(red - data[at + 2]) > 100,
      );
    }),
  );
  expect(coloured).toEqual([true, true, true]);

  const name = '</script><img src=x onerror=alert(1)> $& <!--';
  const { htmlPage } = createRequire(__filename)('../../dist/cli/bench/html');
  writeFileSync(file, htmlPage([entry(name)], makeReport([entry(name)], scenario)));
  await page.reload();
  expect(await page.locator('td').first().textContent()).toBe(name);
  expect(trouble).toEqual([]);
});
