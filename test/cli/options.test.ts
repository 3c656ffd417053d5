import { expect, test } from 'vitest';
import { readBenchOptions } from '../../lib/cli/bench/options';

test.each([
  ['59,94', 59.94],
  [' 60 ', 60],
  ['60Hz', 60],
  ['60 hz', 60],
  ['60fps', 60],
  ['60 FPS', 60],
  ['60000/1001', 60_000 / 1001],
  ['1kHz', 1000],
  ['23.976', 23.976],
])('--fps %j is %d', (text, fps) => {
  expect(readBenchOptions(['--fps', text]).scenario.rates).toEqual([fps]);
});

test.each([
  ['500ms', 500],
  ['2', 2000],
  ['1,5 s', 1500],
  ['0,250', 250],
  ['1min', 60_000],
])('--duration %j is %d ms', (text, ms) =>
  expect(readBenchOptions([`--duration=${text}`]).scenario.durationMs).toBe(ms),
);

test.each([
  ['2', 2],
  ['250us', 0.25],
  ['250 µs', 0.25],
])('--work %j is %d ms', (text, ms) => {
  expect(readBenchOptions(['--work', text]).scenario.workMs).toBe(ms);
});

test('the main idle rows run on for the 1,000 frames of a P99, unless a duration is given', () => {
  expect(readBenchOptions([]).leastSamples).toBe(1000);
  expect(readBenchOptions(['--duration', '1']).leastSamples).toBe(0);
});

test.each([
  ['', { rates: [60], workMs: 2, durationMs: 5000 }],
  ['--fps 240', { rates: [240], workMs: 0.5 }],
  ['--fps 1', { rates: [1], workMs: 2 }],
  ['--loops 100 --load 2', { loops: 100, load: 2, workMs: 0.02 }],
  ['--work 0 --duration 1', { workMs: 0, durationMs: 1000 }],
])('with %j, the working program is %j', (flags, scenario) => {
  expect(readBenchOptions(flags.split(' ').filter(Boolean)).working).toMatchObject(scenario);
});

test.each([
  [['--fps', '1,000'], /ambiguous.*1000 or 1.000/],
  [['--fps', '16ms'], /--fps must be a rate.*"16ms"/],
  [['--fps', '-5'], /--fps.*"-5"/],
  [['--fps', '0'], /--fps must be from/],
  [['--fps', 'Infinity'], /--fps.*"Infinity"/],
  [['--fps'], /--fps needs a value/],
  [['--fps', '--json'], /--fps needs a value/],
  [['--fps', '1', '--fps', '2'], /given twice/],
  [['--duration', '5m'], /--duration.*ms, s, min.*"5m"/],
  [['--duration', '0'], /two frames/],
  [['--duration', '9999min'], /more than 5000000 frames/],
  [['--work', '9s'], /--work/],
  [['--loops', '1.5'], /--loops must be a whole number/],
  [['--load', '999'], /--load must be from 0 to 256/],
  [['--priority', 'max'], /--priority.*"max"/],
  [['--json=yes'], /takes no value/],
  [['--json', 'out.json'], /Unexpected argument "out.json"/],
  [['--fsp', '60'], /Unknown flag "--fsp"/],
  [['--csv', 'no/such/folder.csv'], /folder does not exist/],
  [['--html', 'lib'], /is a folder/],
])('%j is refused', (args, message) => {
  expect(() => readBenchOptions(args)).toThrow(message);
});
