// Runs contenders against each other: one process each, taking turns in short rounds, so that
// whatever disturbs the machine falls on all of them alike.

import { Child } from './children';
import type { Contender } from './contenders';
import { type Program, silenced } from './program';
import { showProgress } from './progress';
import type { Round, RoundPlan } from './round';
import type { Served } from './server';

export interface Scenario extends Pick<RoundPlan, 'rates' | 'loops' | 'workMs' | 'program'> {
  /** Timed milliseconds for each contender, over all its rounds. */
  durationMs: number;
  /** Busy processes to run beside them. */
  load: number;
}

export interface RaceOptions {
  /** The module that exports these contenders, as `contenders`. */
  source: string;
  contenders: Contender[];
  /** How many turns each contender's time is split into. */
  rounds?: number;
  /** Each round begins with this much that is not timed. */
  warmUpMs?: number;
  /**
   * With `'kept'`, a contender has one process, and with `'new'` a fresh one for each round.
   * `'cold'` is like `'new'`, but without the quick frames that warm a process up.
   */
  processes?: 'kept' | 'new' | 'cold';
  /** Ends every process, which makes the race reject. */
  signal: AbortSignal;
  /** A contender gets extra rounds for as long as this says so. */
  needsMore?(entry: Entry): boolean;
  /** Adds a round that measures event-loop delay. */
  watchEventLoop?: boolean;
  onSpawn?(pid: number, contender: Contender): void;
  /** Called once, before the first timed round. */
  onStart?(): void;
}

export interface Entry {
  contender: Contender;
  rounds: Round[];
  loopDelayP99Ms: number | null;
}

/** What one race measured. */
export interface Run {
  scenario: Scenario;
  entries: Entry[];
}

const ROUND_MS = 1500;
const MOST_ROUNDS = 60;
const LEAST_FRAMES_PER_ROUND = 200;
const WARM_UP_MS = 100;
/**
 * A limiter needs this much time among other work to learn its hold, and may forget it while the
 * others take their turns. So in a working program, each of its rounds warms up this much longer.
 */
const LEARNING_MS = 2000;

/** Up to 5,000 quick frames, so that the JIT compiler's one-off work is not taken for a cost per frame. */
function warmUpFor(contender: Contender, scenario: Scenario): RoundPlan {
  const pace = contender.blocks ? { rates: [10_000], loops: 1 } : { rates: [1000], loops: 10 };
  const durationMs = Math.min(500, scenario.durationMs);
  return { ...pace, workMs: 0, warmUpMs: 0, durationMs, watchEventLoop: false };
}

/** Rounds of about ROUND_MS, or longer at a low rate. */
function defaultRounds({ rates, durationMs }: Scenario): number {
  const roundMs = Math.max(ROUND_MS, (LEAST_FRAMES_PER_ROUND * 1000) / Math.min(...rates));
  return Math.max(1, Math.round(durationMs / roundMs));
}

function fedPlan(plan: RoundPlan, { quiet, learns }: Contender, program: Program): RoundPlan {
  if (quiet) return { ...plan, program: silenced(program) };
  return { ...plan, program, warmUpMs: plan.warmUpMs + (learns ? LEARNING_MS : 0) };
}

/** Runs a round in which the contender's process is a server, which the feeder sends messages to. */
async function runFed(child: Child, feeder: Child, plan: RoundPlan, seed: number): Promise<Round> {
  const port = await child.ask<number>(plan);
  const [reply, sentAt] = await Promise.all([
    child.nextMessage<Round & { served: Served }>(),
    feeder.ask<Float64Array>({ port, program: plan.program as Program, seed }),
  ]);
  const { from, to } = reply.served;
  return { ...reply, sent: sentAt.filter((time) => time >= from && time < to).length };
}

export async function race(scenario: Scenario, options: RaceOptions): Promise<Entry[]> {
  const { rounds = defaultRounds(scenario), warmUpMs = WARM_UP_MS, processes = 'kept' } = options;
  const { rates, loops, workMs, program } = scenario;
  const durationMs = scenario.durationMs / rounds;
  const children: Child[] = [];
  const running = new Map<Contender, Child>();
  let feeder: Child | undefined;

  /** Resolves when the process is ready. */
  const start = async (name: string, args: string[]): Promise<Child> => {
    const child = new Child(name, args, options.signal);
    children.push(child);
    await child.nextMessage();
    return child;
  };
  const launch = async (contender: Contender): Promise<Child> => {
    const { id, name, priority = '' } = contender;
    const child = await start(name, ['contender', options.source, id, priority]);
    options.onSpawn?.(child.pid, contender);
    if (processes !== 'cold') await child.ask(warmUpFor(contender, scenario));
    return child;
  };
  const run = async ({ contender, rounds: done }: Entry, watchEventLoop = false) => {
    const child = running.get(contender) ?? (await launch(contender));
    const plan = { rates, loops, workMs, durationMs, warmUpMs, watchEventLoop };
    const reply = await (program && feeder
      ? runFed(child, feeder, fedPlan(plan, contender, program), done.length)
      : child.ask<Round>(plan));
    if (processes !== 'kept') await child.end();
    return reply;
  };

  const entries = options.contenders.map(
    (contender): Entry => ({ contender, rounds: [], loopDelayP99Ms: null }),
  );
  const turns = rounds * entries.length;
  try {
    if (processes === 'kept') {
      for (const { contender } of entries) running.set(contender, await launch(contender));
    }
    if (program) feeder = await start('the feeder', ['feeder']);
    await Promise.all(Array.from({ length: scenario.load }, () => start('the load', ['load'])));

    options.onStart?.();
    for (let turn = 0; turn < turns; turn++) {
      // Each round starts one place further on, so that no contender is always first.
      const entry = entries[(turn + Math.floor(turn / entries.length)) % entries.length] as Entry;
      showProgress(turn, turns, entry.contender.name);
      entry.rounds.push(await run(entry));
    }
    const needsMore = (entry: Entry): boolean =>
      entry.rounds.length < MOST_ROUNDS && options.needsMore?.(entry) === true;
    while (entries.some(needsMore)) {
      for (const entry of entries.filter(needsMore)) entry.rounds.push(await run(entry));
    }
    for (const entry of entries) {
      if (options.watchEventLoop && !entry.contender.blocks) {
        entry.loopDelayP99Ms = (await run(entry, true)).loopDelayP99Ms;
      }
    }
    return entries;
  } finally {
    showProgress(turns, turns, '');
    await Promise.all(children.map((child) => child.end()));
  }
}
