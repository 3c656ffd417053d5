// What is compared. The rounds are sized so that the whole comparison takes under half an hour.
// A scenario runs only the contenders that a target, an aim or a row of docs/benchmarks.md needs.

import { API, type Program, SERVER_TICK, silenced } from '../../dist/cli/bench/program';
import type { RaceOptions, Scenario } from '../../dist/cli/bench/race';
import {
  asPreciseAs,
  everyMessageServed,
  everyRateWithin,
  excessAtMost,
  leadAtLeast,
  noMoreThan,
  notThrottledBySpin,
  onCalmHost,
  ratioAtLeast,
  ratioAtMost,
  shareAtLeast,
  type Target,
} from './targets';

export interface Comparison {
  scenario: Omit<Scenario, 'durationMs'>;
  roundMs: number;
  rounds: number;
  shortRounds: number;
  options?: Pick<RaceOptions, 'processes' | 'warmUpMs' | 'watchEventLoop'>;
  quotaCores?: number;
  /** The short form runs only the contenders that these name. */
  targets: Target[];
  /** What we would like beyond the targets. Missing one fails nothing. */
  aims?: Target[];
  /** Contenders that the full form adds to those of the targets and aims. */
  others: string[];
  /** Left out of the short form, unless it is asked for by name. */
  fullOnly?: boolean;
}

function oneLoop(fps: number, rounds: number, changes: Partial<Scenario> = {}) {
  const scenario = { rates: [fps], loops: 1, workMs: 0, load: 0, ...changes };
  return { scenario, roundMs: fps < 100 ? 1500 : 1000, rounds, shortRounds: Math.min(rounds, 6) };
}

const IDLE_AIMS = [
  noMoreThan('async', 'P99', 'atomics-wait'),
  noMoreThan('blocking', 'P99', 'atomics-wait'),
  noMoreThan('async', 'P99', 'pure-spin'),
  ratioAtMost('async', 'CPU', 0.02, 'pure-spin'),
];

function idle(fps: number, rounds: number): Comparison {
  return { ...oneLoop(fps, rounds), targets: [], aims: IDLE_AIMS, others: [], fullOnly: true };
}

function manyLoops(loops: number, rates: number[], targets: Target[]): Comparison {
  return {
    scenario: { rates, loops, workMs: 0, load: 0 },
    roundMs: 1500,
    rounds: 5,
    shortRounds: 4,
    // In a kept process, collecting the last round's loops would be charged to this round.
    options: { processes: 'new', warmUpMs: 400 },
    targets,
    others: ['set-interval'],
  };
}

const IDLE_TARGETS = [
  ratioAtMost('async', 'CPU', 1.05, 'against'),
  asPreciseAs('async', 'against'),
  ratioAtMost('blocking', 'CPU', 1.05, 'against-blocking'),
  asPreciseAs('blocking', 'against-blocking'),
];

function working(program: Program, targets: Target[]): Comparison {
  return {
    scenario: { ...SERVER_TICK, loops: 1, load: 0, program },
    roundMs: 2200,
    rounds: 8,
    shortRounds: 3,
    options: { warmUpMs: 200 },
    targets,
    others: ['async', 'set-interval', ...(program.messagesPerSecond > 0 ? ['quiet'] : [])],
  };
}

/** A server whose messages all cost the same. */
function server(
  name: string,
  sockets: number,
  messagesPerSecond: number,
  handlerMs: number,
): Program {
  return { ...API, name, sockets, messagesPerSecond, handlerMs, handlerSigma: 0 };
}

const CPU_PRICE = excessAtMost('async', 'CPU', 2.5, 'against');
const AS_IF_QUIET = [
  leadAtLeast('async', -3, 'quiet'),
  onCalmHost(ratioAtMost('async', 'P99', 0.1, 'set-interval'), 0.1),
  CPU_PRICE,
  excessAtMost('async', 'mean wait', 0.7, 'against'),
];

const PEERS = ['nanotimer', 'driftless', 'node-gameloop', 'sleep'];

export const COMPARISONS: Record<string, Comparison> = {
  quiet: working({ ...silenced(API), name: 'quiet' }, [
    ratioAtMost('async', 'CPU', 1.05, 'against'),
    asPreciseAs('async', 'against'),
  ]),
  inputs: working(server('inputs', 200, 6000, 0.02), AS_IF_QUIET),
  api: working(API, AS_IF_QUIET),
  bursts: working({ ...server('bursts', 100, 3000, 0.02), inBursts: true }, [
    leadAtLeast('async', -5, 'quiet'),
    ratioAtMost('async', 'P99', 1, 'set-interval'),
    CPU_PRICE,
    excessAtMost('async', 'mean wait', 1.4, 'against'),
  ]),
  slices: working({ ...server('slices', 50, 200, 0.02), sliceMs: 0.5 }, [
    ...AS_IF_QUIET,
    ratioAtLeast('async', 'rate of slices', 0.9, 'against'),
  ]),
  full: working(server('full', 50, 1750, 0.35), [
    shareAtLeast('async', 70),
    everyMessageServed('async'),
    ratioAtMost('async', 'mean wait', 2, 'against'),
    CPU_PRICE,
  ]),
  cold: {
    ...oneLoop(144, 8),
    roundMs: 3000,
    shortRounds: 3,
    options: { processes: 'cold', warmUpMs: 0 },
    targets: [...IDLE_TARGETS, ratioAtMost('async', 'CPU', 1, 'sdl'), asPreciseAs('async', 'sdl')],
    others: [],
  },
  'idle-60': idle(60, 12),
  'idle-144': {
    ...oneLoop(144, 10),
    options: { watchEventLoop: true },
    targets: IDLE_TARGETS,
    aims: IDLE_AIMS,
    others: ['no-spin', 'set-interval', 'set-timeout', ...PEERS],
  },
  'idle-240': idle(240, 5),
  'idle-1000': {
    ...oneLoop(1000, 2),
    targets: [],
    others: ['async', 'blocking', 'set-interval', 'atomics-wait', 'pure-spin'],
    fullOnly: true,
  },
  busy: {
    ...oneLoop(144, 16, { load: 4 }),
    shortRounds: 8,
    targets: [leadAtLeast('async', -4, 'atomics-wait'), asPreciseAs('high', 'atomics-wait')],
    aims: [shareAtLeast('realtime', 98)],
    others: ['blocking'],
  },
  work: {
    ...oneLoop(240, 5, { workMs: 2 }),
    targets: [],
    others: ['async', 'set-interval', 'atomics-wait'],
    fullOnly: true,
  },
  quota: {
    ...oneLoop(240, 5, { workMs: 0.5 }),
    quotaCores: 0.3,
    targets: [],
    aims: [notThrottledBySpin],
    others: ['1ms'],
    fullOnly: true,
  },
  'loops-200': manyLoops(
    200,
    [20, 30, 60],
    [
      ratioAtMost('async', 'CPU', 2.6, 'set-interval'),
      ratioAtMost('async', 'median jitter', 0.6, 'set-interval'),
    ],
  ),
  'loops-2000': {
    ...manyLoops(
      2000,
      [20, 30, 60],
      [
        ratioAtMost('async', 'CPU', 2, 'set-interval'),
        ratioAtMost('async', 'median jitter', 0.75, 'set-interval'),
      ],
    ),
    aims: [noMoreThan('async', 'P99', 'set-interval')],
  },
  'loops-20000': {
    ...manyLoops(20_000, [20], [everyRateWithin('async', 1)]),
    roundMs: 3000,
    rounds: 3,
    shortRounds: 2,
  },
};
