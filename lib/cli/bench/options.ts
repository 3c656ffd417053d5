import { resolve } from 'node:path';
import { checkChoice } from '../../base/check';
import { rangeError, show } from '../../base/errors';
import { PRIORITIES } from '../../platform/backend-types';
import { readFlags } from '../flags';
import { readCount, readFps, readMilliseconds } from '../quantities';
import { checkWritable } from '../writable';
import { API, SERVER_TICK } from './program';
import type { Scenario } from './race';
import { SAMPLES_FOR_P99 } from './report';

export const HELP = `Usage: frame-pacer bench [flags]

Compares this library with the built-in timers, for about 30 seconds. Run nothing else meanwhile.
It measures an idle program, and a working one: a server on 127.0.0.1 that gets 600 requests a second.

  --fps RATE        Frames a second: 144, 59.94, 60000/1001 (default 240 idle, 60 working)
  --duration TIME   Seconds for each row, or with a unit: 500ms (default 1.5 to 5)
  --work TIME       Milliseconds of work in each frame, or with a unit: 200us (default 0 idle, 2 working)
  --load N          Busy processes to run beside it (default 0)
  --loops N         Loops on the one thread, at scattered phases (default 1)
  --priority LEVEL  normal, high or realtime, for this library's rows
  --json            Print the report as JSON
  --csv FILE        Save a row for each frame
  --html FILE       Save a self-contained page of charts
  --help            Print this`;

/** A row is limited to this many frames, because each frame's time stays in memory. */
const MOST_FRAMES = 5_000_000;
/** An idle row lasts `least` by default, and up to `most` if it needs more frames. */
const IDLE_MS = { least: 1500, most: 4300 };
const LEAST_IDLE_FRAMES = 60;
const WORKING_MS = 5000;

/** The working program takes every flag that was given, and has its own defaults for the others. */
function workingScenario(idle: Scenario, given: Record<string, unknown>): Scenario {
  const rates = given.fps ? idle.rates : SERVER_TICK.rates;
  const framesPerMs = (Math.max(...rates) * idle.loops) / 1000;
  // Whatever the rate and the number of loops, frames take the same share of the thread.
  const busyShare = (SERVER_TICK.workMs * Math.max(...SERVER_TICK.rates)) / 1000;
  return {
    ...idle,
    rates,
    durationMs: given.duration ? idle.durationMs : Math.min(WORKING_MS, MOST_FRAMES / framesPerMs),
    workMs: given.work ? idle.workMs : Math.min(SERVER_TICK.workMs, busyShare / framesPerMs),
    program: API,
  };
}

export function readBenchOptions(args: string[]) {
  const flags = readFlags(args, {
    fps: 'string',
    duration: 'string',
    work: 'string',
    load: 'string',
    loops: 'string',
    priority: 'string',
    json: 'boolean',
    csv: 'string',
    html: 'string',
    help: 'boolean',
  });
  const { priority, csv, html } = flags;
  const fps = readFps('--fps', flags.fps ?? '240');
  const usualMs = Math.min(IDLE_MS.most, Math.max(IDLE_MS.least, (1000 * LEAST_IDLE_FRAMES) / fps));
  const { duration = `${usualMs / 1000}` } = flags;
  const scenario: Scenario = {
    rates: [fps],
    durationMs: flags.duration ? readMilliseconds('--duration', duration, 's') : usualMs,
    workMs: readMilliseconds('--work', flags.work ?? '0', 'ms'),
    load: readCount('--load', flags.load ?? '0', 0, 256),
    loops: readCount('--loops', flags.loops ?? '1', 1, 10_000),
  };

  const frames = (fps * scenario.durationMs) / 1000;
  if (frames < 2)
    throw rangeError('--duration', `long enough for two frames at ${fps} fps`, duration);
  if (frames * scenario.loops > MOST_FRAMES) {
    throw new Error(`--fps × --duration × --loops comes to more than ${MOST_FRAMES} frames a row`);
  }
  if (scenario.workMs * scenario.loops > scenario.durationMs) {
    throw rangeError('--work', 'short enough for every loop to run within --duration', flags.work);
  }
  if (csv && html && resolve(csv) === resolve(html)) {
    throw new Error(`--csv and --html both name ${show(csv)}`);
  }
  // Unless the user chose a duration, the main idle rows run on until they have enough for a P99.
  const runsOn = flags.duration === undefined && (fps * IDLE_MS.most) / 1000 > SAMPLES_FOR_P99;
  return {
    scenario,
    working: workingScenario(scenario, flags),
    leastSamples: runsOn ? SAMPLES_FOR_P99 : 0,
    priority: priority && checkChoice('--priority', priority.trim().toLowerCase(), PRIORITIES),
    csv: csv && checkWritable('--csv', csv),
    html: html && checkWritable('--html', html),
    json: flags.json,
    help: flags.help,
  };
}
