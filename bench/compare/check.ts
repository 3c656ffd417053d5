// The quick check that CI runs: is the library still precise, and still cheap? Its bounds are far
// from the real figures, so it finds a broken wait, and leaves small losses to the comparison.

import { join } from 'node:path';
import type { Contender } from '../../dist/cli/bench/contenders';
import { interruptible } from '../../dist/cli/bench/interrupt';
import { API, SERVER_TICK } from '../../dist/cli/bench/program';
import { race, type Scenario } from '../../dist/cli/bench/race';
import { type Row, rowOf } from '../../dist/cli/bench/report';
import { BESIDE_WORK, FIXED, LIMITERS, YARDSTICKS } from './check-contenders';
import { verdictLine } from './outcome';
import { leadAtLeast, type Results, ratioAtMost, type Verdict } from './targets';

const SCENARIO = { rates: [144], loops: 1, workMs: 0, load: 0, durationMs: 600 };
const WORKING = { ...SCENARIO, ...SERVER_TICK, program: API, durationMs: 2000 };
const WARM_UP_MS = 300;
const TRIES = 3;
const MOST_OF_SET_INTERVALS_MEDIAN = 1 / 20;
const MOST_OF_A_SPINS_CPU = 1 / 5;
/** With the hold, the share within 50 µs is about a quiet server's. Without, it is 35 points lower. */
const MOST_POINTS_UNDER_QUIET = 15;

async function measure(
  source: string,
  contenders: Contender[],
  scenario: Scenario = SCENARIO,
): Promise<Row[]> {
  const entries = await interruptible((signal) =>
    race(scenario, {
      source: join(__dirname, source),
      contenders,
      rounds: 1,
      processes: 'cold',
      warmUpMs: WARM_UP_MS,
      signal,
    }),
  );
  return entries.map((entry) => rowOf(entry, scenario));
}

function resultsOf(rows: Row[]): Results {
  const row = (wanted: string) => rows.find((candidate) => candidate.id === wanted) as Row;
  return { row, rounds: (wanted) => [row(wanted)], throttles: () => NaN };
}

/** Both bounds must hold at once, or a lucky median could be paired with another try's CPU. */
function verdictOn({ id }: Contender, rows: Row[]): Verdict {
  const both = [
    ratioAtMost(id, 'median jitter', MOST_OF_SET_INTERVALS_MEDIAN, 'set-interval'),
    ratioAtMost(id, 'CPU', MOST_OF_A_SPINS_CPU, 'pure-spin'),
  ].map((target) => target.judge(resultsOf(rows)));
  return { met: both.every(({ met }) => met), text: both.map(({ text }) => text).join('; ') };
}

/** Returns the yardsticks' rows of the last try. */
async function checkLimiters(): Promise<Row[]> {
  let unproven = LIMITERS;
  for (let attempt = 1; attempt <= TRIES; attempt++) {
    console.log(`Try ${attempt} of at most ${TRIES}`);
    const rows = await measure('check-contenders.js', [...unproven, ...YARDSTICKS]);
    const verdicts = unproven.map((limiter) => verdictOn(limiter, rows));
    for (const verdict of verdicts) console.log(`  ${verdictLine(verdict)}`);
    unproven = unproven.filter((_, index) => !verdicts[index]?.met);
    if (unproven.length === 0) return rows.slice(-YARDSTICKS.length);
  }
  throw new Error(`Missed in all ${TRIES} tries: ${unproven.map(({ name }) => name).join('; ')}`);
}

/** Shows that the check can fail, in each mode. */
async function checkPlantedFault(yardsticks: Row[]): Promise<void> {
  console.log('With 1 to 3 ms added to every wake');
  const rows = [...(await measure('late-wakes.js', FIXED)), ...yardsticks];
  for (const limiter of FIXED) {
    const { met, text } = verdictOn(limiter, rows);
    if (met) throw new Error(`The check did not notice the late wakes: ${text}`);
    console.log(`  Caught: ${text}`);
  }
}

/** One and the same try must pass the limiter and catch the fault, or a noisy quiet row could pass anything. */
async function checkBesideWork(): Promise<void> {
  for (let attempt = 1; attempt <= TRIES; attempt++) {
    console.log(
      `Beside ${API.messagesPerSecond} requests a second: try ${attempt} of at most ${TRIES}`,
    );
    const results = resultsOf(await measure('check-contenders.js', BESIDE_WORK, WORKING));
    const judge = (id: string) => leadAtLeast(id, -MOST_POINTS_UNDER_QUIET, 'quiet').judge(results);
    const [real, planted] = [judge('working'), judge('no-hold')];
    console.log(
      `  ${verdictLine(real)}\n  ${planted.met ? 'Not caught' : 'Caught'}: ${planted.text}`,
    );
    if (real.met && !planted.met) return;
  }
  throw new Error(
    `In none of ${TRIES} tries did the limiter pass with its hold, and fail without it`,
  );
}

checkLimiters()
  .then(checkPlantedFault)
  .then(checkBesideWork)
  .catch((error: Error) => {
    console.error(error.message);
    process.exitCode = 1;
  });
