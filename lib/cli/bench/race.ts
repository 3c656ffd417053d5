// Runs contenders against each other: one process each, taking turns in short rounds, so that
// whatever disturbs the machine falls on all of them alike.

import { type ChildProcess, fork } from 'node:child_process';
import { join } from 'node:path';
import type { Reply } from './child';
import type { Contender } from './contenders';
import type { RoundPlan } from './round';

export interface Scenario extends Pick<RoundPlan, 'rates' | 'loops' | 'workMs'> {
  /** Timed milliseconds for each contender, over all its rounds. */
  durationMs: number;
  /** Busy processes to run beside them. */
  load: number;
}

export interface RaceOptions {
  /** The module that exports these contenders, as `contenders`. */
  source: string;
  contenders: Contender[];
  /** A contender that runs slow gets extra rounds, until it has this many intervals. */
  leastSamples?: number;
  /** Adds a round that measures event-loop delay. */
  watchEventLoop?: boolean;
  onSpawn?(pid: number, contender: Contender): void;
  onProgress?(done: number, total: number, contender: Contender): void;
}

export interface Entry {
  contender: Contender;
  rounds: Reply[];
  loopDelayP99Ms: number | null;
}

const ROUND_MS = 1500;
const MOST_ROUNDS = 50;
const LEAST_FRAMES_PER_ROUND = 200;
/** Each round begins with this much that is not timed. */
const WARM_UP_MS = 100;

/** Up to 5,000 quick frames, so that the JIT compiler's one-off work is not taken for a cost per frame. */
function warmUpFor({ blocks }: Contender, scenario: Scenario): RoundPlan {
  const pace = blocks ? { rates: [10_000], loops: 1 } : { rates: [1000], loops: 10 };
  const durationMs = Math.min(500, scenario.durationMs);
  return { ...pace, workMs: 0, warmUpMs: 0, durationMs, watchEventLoop: false };
}

function reply<T>(child: ChildProcess, name: string): Promise<T> {
  return new Promise((resolve, reject) => {
    const ended = (code: number | null, signal: string | null): void =>
      reject(new Error(`The process for ${name} ended with ${code ?? signal}`));
    child.once('exit', ended).once('error', reject);
    child.once('message', (message) => {
      child.off('exit', ended).off('error', reject);
      resolve(message as T);
    });
  });
}

export async function race(scenario: Scenario, options: RaceOptions): Promise<Entry[]> {
  const children: ChildProcess[] = [];
  const exits: Promise<unknown>[] = [];
  const spawn = async (name: string, args: string[]): Promise<ChildProcess> => {
    const child = fork(join(__dirname, 'child.js'), args, {
      execArgv: [],
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
      // The parent has already warned of a fallback, once.
      env: { ...process.env, NODE_NO_WARNINGS: '1' },
    });
    children.push(child);
    exits.push(new Promise((resolve) => child.once('exit', resolve).once('error', resolve)));
    await reply(child, name);
    return child;
  };

  try {
    const runners: Runner[] = [];
    for (const contender of options.contenders) {
      const { id, name, priority = '' } = contender;
      const child = await spawn(name, [options.source, id, priority]);
      options.onSpawn?.(child.pid as number, contender);
      child.send(warmUpFor(contender, scenario));
      await reply(child, name);
      runners.push({ child, entry: { contender, rounds: [], loopDelayP99Ms: null } });
    }
    await Promise.all(Array.from({ length: scenario.load }, () => spawn('the load', [])));
    await takeTurns(runners, scenario, options);
    return runners.map(({ entry }) => entry);
  } finally {
    for (const child of children) child.kill();
    await Promise.all(exits);
  }
}

interface Runner {
  child: ChildProcess;
  entry: Entry;
}

function countIntervals(rounds: Reply[]): number {
  return rounds.flatMap(({ stamps }) => stamps).reduce((sum, times) => sum + times.length - 1, 0);
}

async function takeTurns(runners: Runner[], scenario: Scenario, options: RaceOptions) {
  const { rates, loops, workMs } = scenario;
  const roundMs = Math.max(ROUND_MS, (LEAST_FRAMES_PER_ROUND * 1000) / Math.min(...rates));
  const rounds = Math.max(1, Math.round(scenario.durationMs / roundMs));
  const durationMs = scenario.durationMs / rounds;
  const run = ({ child, entry }: Runner, watchEventLoop: boolean): Promise<Reply> => {
    const plan: RoundPlan = {
      rates,
      loops,
      workMs,
      durationMs,
      warmUpMs: WARM_UP_MS,
      watchEventLoop,
    };
    child.send(plan);
    return reply(child, entry.contender.name);
  };

  for (let turn = 0; turn < rounds * runners.length; turn++) {
    // Each round starts one place further on, so that no contender is always first.
    const runner = runners[(turn + Math.floor(turn / runners.length)) % runners.length] as Runner;
    options.onProgress?.(turn, rounds * runners.length, runner.entry.contender);
    runner.entry.rounds.push(await run(runner, false));
  }
  for (const runner of runners) {
    const { rounds: done } = runner.entry;
    while (countIntervals(done) < (options.leastSamples ?? 0) && done.length < MOST_ROUNDS) {
      done.push(await run(runner, false));
    }
  }
  if (!options.watchEventLoop) return;
  for (const runner of runners.filter(({ entry }) => !entry.contender.blocks)) {
    runner.entry.loopDelayP99Ms = (await run(runner, true)).loopDelayP99Ms;
  }
}
