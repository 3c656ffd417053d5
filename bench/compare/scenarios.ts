// What is compared. The rounds are sized so that the whole comparison takes about 14 minutes.
// A scenario runs only the contenders that a target, an aim or a row of docs/benchmarks.md needs.

import type { RaceOptions, Scenario } from '../../dist/cli/bench/race';
import {
  asPreciseAs,
  everyRateWithin,
  leadAtLeast,
  noMoreThan,
  notThrottledBySpin,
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
    others: ['trial-many', 'set-interval'],
  };
}

const PEERS = ['nanotimer', 'driftless', 'node-gameloop', 'sleep'];

export const COMPARISONS: Record<string, Comparison> = {
  cold: {
    ...oneLoop(144, 8),
    roundMs: 3000,
    shortRounds: 3,
    options: { processes: 'cold', warmUpMs: 0 },
    targets: [
      ratioAtMost('async', 'CPU', 0.7, 'released'),
      asPreciseAs('async', 'released'),
      ratioAtMost('blocking', 'CPU', 0.85, 'released-blocking'),
      asPreciseAs('blocking', 'released-blocking'),
      ratioAtMost('200us', 'CPU', 1.15, 'bare'),
      ratioAtMost('async', 'CPU', 1, 'sdl'),
      asPreciseAs('async', 'sdl'),
    ],
    others: ['trial'],
  },
  'idle-60': idle(60, 12),
  'idle-144': {
    ...oneLoop(144, 10),
    options: { watchEventLoop: true },
    targets: [
      noMoreThan('async', 'CPU', 'released'),
      noMoreThan('blocking', 'CPU', 'released-blocking'),
    ],
    aims: [
      asPreciseAs('async', 'released'),
      asPreciseAs('blocking', 'released-blocking'),
      ...IDLE_AIMS,
    ],
    others: ['no-spin', 'bare', 'set-interval', 'set-timeout', ...PEERS],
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
    aims: [everyRateWithin('small-window', 1)],
  },
};
