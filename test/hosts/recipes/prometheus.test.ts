import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test, vi } from 'vitest';
import { evaluate, root } from '../../support/run-node';

async function scrape(url) {
  const response = await fetch(url);
  expect(response.headers.get('content-type')).toMatch(/^text\/plain; version=0\.0\.4/);
  const lines = (await response.text()).split('\n').filter((line) => /^[^#]/.test(line));
  for (const line of lines) expect(line).toMatch(/^\w+(\{\w+="[^"]+"\})? [\d.e+-]+$/);
  return new Map(lines.map((line) => line.split(' ')).map(([key, value]) => [key, Number(value)]));
}

test('a scrape over loopback has every room, and the next one has moved on', async () => {
  const server = spawn(
    process.execPath,
    ['--require=tsx/cjs', 'examples/recipes/prometheus.ts', '0'],
    {
      cwd: root,
      stdio: ['ignore', 'pipe', 'inherit'],
    },
  );
  onTestFinished(() => server.kill());
  const url = String((await once(server.stdout, 'data'))[0]).trim();

  const first = await scrape(url);
  for (const metric of ['ticks', 'ticks_dropped', 'ticks_late_blocked']) {
    const series = [...first.keys()].filter((key) => key.startsWith(`${metric}_total{room="room-`));
    expect(series).toHaveLength(100);
  }

  const room = 'ticks_total{room="room-100"}';
  const later = await vi.waitFor(async () => {
    const next = await scrape(url);
    expect(next.get(room)).toBeGreaterThan(first.get(room) + 2);
    return next;
  }, 20_000);
  // The histograms are formatted after the counters, and count frames, of up to five ticks each.
  const ticks = [...later].filter(([key]) => key.startsWith('ticks_total'));
  const total = ticks.reduce((sum, [, count]) => sum + count, 0) / 5;
  expect(later.get('tick_lateness_seconds_count')).toBeGreaterThanOrEqual(total);
  expect(later.get('tick_work_seconds_bucket{le="+Inf"}')).toBeGreaterThanOrEqual(total);
});

test('it exports the ticks that an overloaded room ran and dropped, and how overdue a hung one is', async () => {
  const script = `
    const { tickMetrics } = require('./examples/recipes/prometheus.ts');
    const clock = new (require('frame-pacer/testing').VirtualClock)();
    const room = (name, update) => new pacer.GameLoop({ tickRate: 20, name, update, clock }).start();
    const rooms = [room('slow', () => void clock.advance(55)), room('hung', () => new Promise(() => {}))];
    const registry = tickMetrics(new Set(rooms));
    await clock.runFor(60_000);
    return registry.metrics();`;
  const text = await evaluate(script, { flags: ['--require=tsx/cjs'] });
  const read = (metric, room) =>
    Number(text.split(`\n${metric}{room="${room}"} `)[1].split('\n')[0]);
  expect(read('ticks_total', 'slow')).toBeCloseTo(1095, -1);
  expect(read('ticks_dropped_total', 'slow')).toBeCloseTo(105, -1);
  expect(read('tick_overdue_seconds', 'slow')).toBeLessThan(1);
  expect(read('tick_overdue_seconds', 'hung')).toBeCloseTo(60, 0);
});
