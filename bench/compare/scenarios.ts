// What is compared. The rounds are sized so that the whole comparison takes under 20 minutes, and
// no scenario's short form takes over a minute.

import type { RaceOptions, Scenario } from '../../dist/cli/bench/race';
import {
  everyRateWithin,
  leadAtLeast,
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
  /** What we would like beyond the targets. */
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

function idle(fps: number, rounds: number, others: string[] = []): Comparison {
  return {
    ...oneLoop(fps, rounds),
    targets: [['async', 'released'] as const, ['blocking', 'released-blocking'] as const].flatMap(
      ([id, released]) => [
        ratioAtMost(id, 'CPU', 1, released),
        leadAtLeast(id, 0, released),
        ratioAtMost(id, 'P99', 1, 'atomics-wait'),
      ],
    ),
    aims: [
      ratioAtMost('async', 'P99', 1, 'pure-spin'),
      ratioAtMost('async', 'CPU', 0.02, 'pure-spin'),
    ],
    others,
  };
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
    others: ['released', 'trial-many', 'set-interval'],
  };
}

const PEERS = ['nanotimer', 'driftless', 'node-gameloop', 'sleep'];

export const COMPARISONS: Record<string, Comparison> = {
  cold: {
    ...oneLoop(144, 8),
    roundMs: 3000,
    shortRounds: 4,
    options: { processes: 'cold', warmUpMs: 0 },
    targets: [
      ratioAtMost('async', 'CPU', 0.7, 'released'),
      leadAtLeast('async', 0, 'released'),
      ratioAtMost('blocking', 'CPU', 0.85, 'released-blocking'),
      leadAtLeast('blocking', 0, 'released-blocking'),
    ],
    others: ['trial'],
  },
  'idle-60': { ...idle(60, 17), shortRounds: 4 },
  'idle-144': {
    ...idle(144, 18, ['no-spin', 'trial', 'set-interval', 'set-timeout', ...PEERS]),
    options: { watchEventLoop: true },
  },
  'idle-240': idle(240, 10),
  'idle-1000': {
    ...oneLoop(1000, 3),
    targets: [],
    others: ['async', 'blocking', 'released', 'set-interval', 'atomics-wait', 'pure-spin'],
    fullOnly: true,
  },
  busy: {
    ...oneLoop(144, 16, { load: 4 }),
    shortRounds: 8,
    targets: [
      leadAtLeast('async', -2, 'atomics-wait'),
      leadAtLeast('high', 0, 'atomics-wait'),
      shareAtLeast('realtime', 98),
    ],
    others: ['blocking', 'released'],
  },
  work: {
    ...oneLoop(240, 6, { workMs: 2 }),
    targets: [],
    others: ['async', 'released', 'set-interval', 'atomics-wait'],
    fullOnly: true,
  },
  quota: {
    ...oneLoop(240, 8, { workMs: 0.5 }),
    quotaCores: 0.3,
    targets: [notThrottledBySpin],
    others: ['1ms'],
    fullOnly: true,
  },
  'loops-200': manyLoops(
    200,
    [20, 30, 60],
    [
      ratioAtMost('async', 'CPU', 3.3, 'set-interval'),
      ratioAtMost('async', 'median jitter', 0.5, 'set-interval'),
    ],
  ),
  'loops-2000': manyLoops(
    2000,
    [20, 30, 60],
    [
      ratioAtMost('async', 'CPU', 2.5, 'set-interval'),
      ratioAtMost('async', 'median jitter', 0.75, 'set-interval'),
      ratioAtMost('async', 'P99', 1, 'set-interval'),
    ],
  ),
  'loops-20000': {
    ...manyLoops(20_000, [20], [everyRateWithin('async', 1)]),
    roundMs: 3000,
    rounds: 3,
    shortRounds: 2,
  },
};
