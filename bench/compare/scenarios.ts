import { OURS } from '../../dist/cli/bench/contenders';
import type { Scenario } from '../../dist/cli/bench/race';
import { RIVALS } from './contenders';
import {
  beatsSetInterval,
  cheaperThanSpin,
  exactWithin,
  notThrottledBySpin,
  shareAtLeast,
  shareNear,
  type Target,
  tailNearSpin,
  unbeaten,
} from './targets';

export interface Comparison {
  scenario: Scenario;
  ids: string[];
  quotaCores?: number;
  targets: Target[];
}

/** The least number of intervals behind each P99. */
export const SAMPLES = 3000;
/** With some to spare for the frames that a stall makes a contender skip. */
const FRAMES = SAMPLES + 100;
const EVERYONE = [...OURS, ...RIVALS].map(({ id }) => id);
const UNBEATEN = [unbeaten('async'), unbeaten('blocking')];

function at(fps: number, changes: Partial<Scenario> = {}): Scenario {
  const durationMs = Math.max(6000, (1000 * FRAMES) / fps);
  return { rates: [fps], loops: 1, workMs: 0, load: 0, durationMs, ...changes };
}

function nearSpin(cpuTimes: number): Target[] {
  return [shareNear('async', 'pure-spin', 2), tailNearSpin, cheaperThanSpin('async', cpuTimes)];
}

function many(loops: number, cores: number): Comparison {
  return {
    scenario: { rates: [20, 30, 60], loops, workMs: 0, load: 0, durationMs: 20_000 },
    ids: ['async', 'no-spin', 'set-interval', 'set-timeout'],
    targets: [exactWithin(cores)],
  };
}

export const COMPARISONS: Record<string, Comparison> = {
  'idle-60': { scenario: at(60), ids: EVERYONE, targets: [...nearSpin(50), ...UNBEATEN] },
  'idle-144': {
    scenario: at(144),
    ids: EVERYONE,
    targets: [
      ...['async', 'blocking'].flatMap((id) => [
        beatsSetInterval(id, 'p50', 100),
        beatsSetInterval(id, 'p90', 15),
        cheaperThanSpin(id, 15),
      ]),
      ...nearSpin(25),
      ...UNBEATEN,
    ],
  },
  'idle-240': { scenario: at(240), ids: EVERYONE, targets: UNBEATEN },
  'idle-1000': { scenario: at(1000), ids: EVERYONE, targets: UNBEATEN },
  busy: {
    scenario: at(144, { load: 4 }),
    ids: [
      'async',
      'blocking',
      'high',
      'realtime',
      'set-interval',
      'atomics-wait',
      'nanotimer',
      '125us',
      '1ms',
      'peak',
    ],
    targets: [
      shareNear('async', 'atomics-wait', 5),
      shareNear('high', 'atomics-wait', 0),
      shareAtLeast('realtime', 99),
    ],
  },
  work: {
    scenario: at(240, { workMs: 2 }),
    ids: ['async', 'blocking', 'set-interval', 'atomics-wait', 'pure-spin', 'nanotimer', '1ms'],
    targets: [],
  },
  quota: {
    scenario: at(240, { workMs: 0.5 }),
    ids: ['async', 'no-spin', 'set-interval', '1ms'],
    quotaCores: 0.3,
    targets: [notThrottledBySpin],
  },
  'loops-200': many(200, 0.25),
  'loops-2000': many(2000, 0.6),
};
