import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { builds, inTurns, noMoreThanAgainst } from './builds';
import type { Load } from './load-probe';
import type { Options } from './options';
import type { Outcome } from './outcome';
import { mean } from './paired';

const MOST_FILES = 10;
const WHAT = "the time of require('frame-pacer')";

function load(checkout: string): Load {
  const args = [join(__dirname, 'load-probe.js'), checkout];
  return JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8' }));
}

export function compareLoadCost({ against, short, rounds = short ? 10 : 30 }: Options): Outcome {
  const all = builds(against);
  // These loads are not timed, as they also bring the files into the OS's cache.
  const files = Object.fromEntries(all.map(({ name, checkout }) => [name, load(checkout).files]));
  const timesMs = inTurns(all, rounds, (checkout) => load(checkout).ms);
  const ours = files['frame-pacer'] as number;
  const data = { version: 1 as const, files, timesMs };
  return {
    conditions: `require('frame-pacer') in a new process; the mean of ${rounds} rounds`,
    table: [
      ['', 'Files', 'Time, ms'],
      ...Object.entries(timesMs).map(([name, ms]) => [name, `${files[name]}`, mean(ms).toFixed(1)]),
    ],
    verdicts: [
      { met: ours <= MOST_FILES, text: `it loads ${ours} files (at most ${MOST_FILES})` },
      noMoreThanAgainst(WHAT, timesMs),
    ],
    aims: [],
    remarks: [],
    data,
  };
}
