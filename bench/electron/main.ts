// Compares frame-pacer with setInterval in each kind of Electron process.
// Options: --frames (a row, 3000), --fps (144), --json.

import { execFileSync } from 'node:child_process';
import { parseArgs } from 'node:util';
import { formatTable, microseconds, percent } from '../../lib/cli/table';
import type { Summary } from '../../lib/stats/summary';
import { findElectron } from '../../scripts/electron/install';
import { electronArgs, NO_GPU, withDisplay } from '../../scripts/electron/launch';
import { stageApp } from '../../scripts/electron/stage';
import { fail } from '../../scripts/support/shell';

interface Row {
  place: string;
  name: string;
  frames: number;
  fps: number;
  jitterMs: Summary;
  cpuShare: number;
}

const PERCENTILES = ['p50', 'p90', 'p99'] as const;
/** How many times lower than setInterval's the jitter should be, in a utility process at 144 Hz. */
const TARGETS = [
  ['p50', 50],
  ['p90', 15],
] as const;

const { values } = parseArgs({
  options: {
    frames: { type: 'string', default: '3000' },
    fps: { type: 'string', default: '144' },
    json: { type: 'boolean' },
  },
});
const frames = Number(values.frames);
const fps = Number(values.fps);
if (!Number.isInteger(frames) || frames < 1) {
  fail(`--frames must be a whole number above 0; got "${values.frames}"`);
}
if (!(fps >= 1 && fps <= 1000)) fail(`--fps must be from 1 to 1000; got "${values.fps}"`);

const command = withDisplay(findElectron(), [...electronArgs(stageApp('bench')), NO_GPU]);
console.error(`Measuring for about ${Math.ceil((8 * (1.08 * frames + 170)) / fps)} s`);
const SCENARIO = JSON.stringify({ name: 'bench', input: { fps, frames } });
const env = { FRAME_PACER_BACKEND: 'native', ...process.env, SCENARIO };
// Chromium's complaints about a bare machine are shown only if the run fails.
const output = execFileSync(...command, { env, encoding: 'utf8', stdio: 'pipe' });
const { electron, rows }: { electron: string; rows: Row[] } = JSON.parse(output);

function timesLower(place: string, percentile: keyof Summary): number {
  const jitter = (name: string): number =>
    rows.find((row) => row.place === place && row.name === name)?.jitterMs[percentile] ?? NaN;
  return jitter('setInterval') / jitter('frame-pacer');
}

function printReport(): void {
  console.log(`Electron ${electron}, ${fps} Hz, ${frames} frames a row`);
  console.log('Jitter is |interval − period| at callback entry, in µs\n');
  const table = rows.map((row) => [
    `${row.place}: ${row.name}`,
    row.fps.toFixed(1),
    ...PERCENTILES.map((percentile) => microseconds(row.jitterMs[percentile])),
    percent(row.cpuShare),
  ]);
  console.log(formatTable([['', 'Rate', ...PERCENTILES, 'CPU'], ...table]));
  console.log();

  const ratios = [...new Set(rows.map((row) => row.place))].map((place) => [
    place,
    ...PERCENTILES.map((percentile) => timesLower(place, percentile).toFixed(1)),
  ]);
  console.log(formatTable([['Times lower than setInterval', ...PERCENTILES], ...ratios]));
  console.log();

  for (const [percentile, target] of fps === 144 ? TARGETS : []) {
    const verdict = timesLower('utility', percentile) >= target ? 'met' : 'missed';
    console.log(`Target, utility ${percentile} at least ${target} times lower: ${verdict}`);
  }
}

if (values.json) console.log(JSON.stringify({ electron, fps, rows }, null, 2));
else printReport();
