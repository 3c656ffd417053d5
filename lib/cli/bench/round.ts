// One timed stretch of one contender. This runs in the contender's own process.

import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setImmediate as nextTurn, setTimeout as pause } from 'node:timers/promises';
import type { PriorityResult } from '../..';
import { processCpuMs } from '../../platform/node/busy-time';
import type { Contender } from './contenders';
import { type Program, sharedNow } from './program';
import { type Served, serve } from './server';
import { computeUntil, parseUntil } from './work';

export interface RoundPlan {
  /** Loop n runs at rates[n % rates.length]. */
  rates: number[];
  loops: number;
  workMs: number;
  /** The other work on the thread. An idle program has none. */
  program?: Program;
  warmUpMs: number;
  durationMs: number;
  /** Whether to measure event-loop delay. That needs a timer, which spoils the other figures. */
  watchEventLoop: boolean;
}

export interface Round {
  /** For each loop, the times at which its callback was entered. */
  stamps: Float64Array[];
  cpuMs: number;
  wallMs: number;
  loopDelayP99Ms: number | null;
  priority?: PriorityResult | null;
  /** In a working program, what the server did, and how many messages the feeder sent meanwhile. */
  served?: Served;
  sent?: number;
}

const MONITOR_TICK_MS = 1;
/** The program runs on for this long after the timing. A message still unread then was not served. */
const LAST_MESSAGES_MS = 100;
/** Multiples of this spread evenly over [0, 1), with no two alike. */
const GOLDEN_RATIO = 0.618_033_988_75;
/** The mean time between the starts of loops, which is several times what one start takes. */
const START_SPACING_MS = 0.05;

export function rateOf({ rates }: Pick<RoundPlan, 'rates'>, loop: number): number {
  return rates[loop % rates.length] as number;
}

/** Every timed frame, in the order that they ran. Filling one array in order is cheap on the caches. */
class Stamps {
  readonly #times: Float64Array;
  readonly #loops: Uint32Array;
  #count = 0;

  constructor({ rates, loops, durationMs }: RoundPlan) {
    // Node's timers can run at up to twice the rate. Filling now avoids page faults while timing.
    const capacity = loops * (Math.ceil((Math.max(...rates) * durationMs) / 450) + 16);
    this.#times = new Float64Array(capacity).fill(0);
    this.#loops = new Uint32Array(capacity).fill(0);
  }

  add(loop: number, time: number): void {
    this.#times[this.#count] = time;
    this.#loops[this.#count++] = loop;
  }

  byLoop(loops: number): Float64Array[] {
    const lists = Array.from({ length: loops }, (): number[] => []);
    this.#times.subarray(0, this.#count).forEach((time, n) => {
      lists[this.#loops[n] as number]?.push(time);
    });
    return lists.map((times) => Float64Array.from(times));
  }
}

/**
 * Starts each loop at its own phase, over as many periods as that takes. The event loop turns
 * meanwhile: if it were held, the overdue timers would fire together and stay bunched for good.
 */
async function scatter(plan: RoundPlan, start: (loop: number) => void): Promise<void> {
  const starts = Array.from({ length: plan.loops }, (_, loop) => {
    const periodMs = 1000 / rateOf(plan, loop);
    const periods = Math.floor((loop * START_SPACING_MS) / periodMs) + ((loop * GOLDEN_RATIO) % 1);
    return { loop, afterMs: periods * periodMs };
  }).sort((a, b) => a.afterMs - b.afterMs);
  const origin = performance.now();
  for (const { loop, afterMs } of starts) {
    while (performance.now() < origin + afterMs) await nextTurn();
    start(loop);
  }
}

/** In a working program, `announce` is given the server's port, to pass on to the feeder. */
export async function runRound(
  contender: Contender,
  plan: RoundPlan,
  announce: (port: number) => void,
): Promise<Round> {
  const server = plan.program && (await serve(plan.program, announce));
  const work = server ? parseUntil : computeUntil;
  const monitor = plan.watchEventLoop
    ? monitorEventLoopDelay({ resolution: MONITOR_TICK_MS })
    : undefined;
  const stamps = new Stamps(plan);
  // The first reading loads the addon, which must not delay a frame.
  processCpuMs();
  const spent = { cpuMs: 0, wallMs: 0 };
  let phase = 'warming' as 'warming' | 'timing' | 'done';
  let phaseEnds = Infinity;
  let onDone = (): void => {};

  const advance = (time: number): void => {
    // The first call notes the readings, and the second takes the differences.
    spent.cpuMs = processCpuMs() - spent.cpuMs;
    spent.wallMs = time - spent.wallMs;
    phase = phase === 'warming' ? 'timing' : 'done';
    const begins = phase === 'timing';
    phaseEnds = begins ? time + plan.durationMs : Infinity;
    monitor?.[begins ? 'enable' : 'disable']();
    if (server) server.served[begins ? 'from' : 'to'] = sharedNow();
    if (!begins) onDone();
  };

  const frameOf = (loop: number) => (): void => {
    const time = performance.now();
    if (phase === 'warming' && time >= phaseEnds) advance(time);
    if (phase === 'timing') stamps.add(loop, time);
    if (time >= phaseEnds) advance(time);
    if (plan.workMs > 0) work(time + plan.workMs);
  };

  if (contender.blocks) {
    const [wait, frame] = [contender.waiter(rateOf(plan, 0)), frameOf(0)];
    phaseEnds = performance.now() + plan.warmUpMs;
    while (phase !== 'done') {
      wait();
      frame();
    }
  } else {
    const stops: (() => void)[] = [];
    await scatter(plan, (loop) => stops.push(contender.start(rateOf(plan, loop), frameOf(loop))));
    // The last of many loops has had its first frames before the timing starts.
    const settleMs = plan.loops > 1 ? 2000 / Math.min(...plan.rates) : 0;
    phaseEnds = performance.now() + settleMs + plan.warmUpMs;
    await new Promise<void>((resolve) => {
      onDone = resolve;
    });
    // Not every rival can be stopped from inside its own callback.
    await (server ? pause(LAST_MESSAGES_MS) : nextTurn());
    for (const stop of stops) stop();
    server?.close();
  }
  return {
    ...spent,
    served: server?.served,
    stamps: stamps.byLoop(plan.loops),
    loopDelayP99Ms: monitor ? Math.max(0, monitor.percentile(99) / 1e6 - MONITOR_TICK_MS) : null,
  };
}
