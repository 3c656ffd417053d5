// One timed stretch of one contender. This runs in the contender's own process.

import { monitorEventLoopDelay } from 'node:perf_hooks';
import { processCpuMs } from '../../backend/busy-time';
import type { Contender } from './contenders';

export interface RoundPlan {
  /** Loop n runs at rates[n % rates.length]. */
  rates: number[];
  loops: number;
  workMs: number;
  warmUpMs: number;
  durationMs: number;
  /** The monitor has a timer of its own, which spoils the round's other figures. */
  watchEventLoop: boolean;
}

export interface Round {
  /** For each loop, the times at which its callback was entered. */
  stamps: Float64Array[];
  cpuMs: number;
  wallMs: number;
  loopDelayP99Ms: number | null;
}

const MONITOR_TICK_MS = 1;
/** Multiples of this spread evenly over [0, 1), with no two alike. */
const GOLDEN_RATIO = 0.618_033_988_75;

export function rateOf({ rates }: Pick<RoundPlan, 'rates'>, loop: number): number {
  return rates[loop % rates.length] as number;
}

const survivors: object[] = new Array(4096);
let made = 0;

/** Computes and allocates as a game does. Some of the garbage lives long enough to be promoted. */
function work(until: number): void {
  while (performance.now() < until) {
    let x = made;
    for (let step = 0; step < 100; step++) x = Math.sqrt(x + step);
    survivors[made++ % survivors.length] = { position: [x, x + 1, x + 2], born: made };
  }
}

export function runRound(contender: Contender, plan: RoundPlan): Promise<Round> {
  const longestPeriodMs = 1000 / Math.min(...plan.rates);
  // Many loops take a period to start, and a while longer to work off the backlog of that.
  const settleMs = plan.loops > 1 ? 2 * longestPeriodMs + plan.loops / 2 : 0;
  const monitor = plan.watchEventLoop
    ? monitorEventLoopDelay({ resolution: MONITOR_TICK_MS })
    : undefined;
  const loops = Array.from({ length: plan.loops }, (_, index) => {
    const fps = rateOf(plan, index);
    // Node rounds a timer's period down, to as little as half. Filling touches the pages now.
    const stamps = new Float64Array(Math.ceil((fps * plan.durationMs) / 450) + 64).fill(0);
    return { fps, stamps, count: 0, phaseMs: (((index * GOLDEN_RATIO) % 1) * 1000) / fps };
  });

  return new Promise((resolve) => {
    const stops: (() => void)[] = [];
    let phase: 'warming' | 'timing' | 'done' = 'warming';
    const origin = performance.now();
    let phaseEnds = origin + plan.warmUpMs + settleMs;
    let began = { time: 0, cpuMs: 0 };

    const advance = (time: number): void => {
      if (phase === 'warming') {
        phase = 'timing';
        phaseEnds = time + plan.durationMs;
        began = { time, cpuMs: processCpuMs() };
        monitor?.enable();
        return;
      }
      phase = 'done';
      phaseEnds = Infinity;
      const spent = { cpuMs: processCpuMs() - began.cpuMs, wallMs: time - began.time };
      monitor?.disable();
      // Not every rival can be stopped from inside its own callback.
      setImmediate(() => {
        for (const stop of stops) stop();
        resolve({
          ...spent,
          stamps: loops.map(({ stamps, count }) => stamps.slice(0, count)),
          loopDelayP99Ms: monitor
            ? Math.max(0, monitor.percentile(99) / 1e6 - MONITOR_TICK_MS)
            : null,
        });
      });
    };

    const frameOf = (loop: (typeof loops)[number]) => (): void => {
      const time = performance.now();
      if (phase === 'warming' && time >= phaseEnds) advance(time);
      if (phase === 'timing') loop.stamps[loop.count++] = time;
      if (time >= phaseEnds) advance(time);
      if (plan.workMs > 0) work(time + plan.workMs);
    };

    for (const loop of loops.toSorted((a, b) => a.phaseMs - b.phaseMs)) {
      while (performance.now() < origin + loop.phaseMs);
      const frame = frameOf(loop);
      if (!contender.blocks) {
        stops.push(contender.start(loop.fps, frame));
        continue;
      }
      const wait = contender.waiter(loop.fps);
      while (phaseEnds < Infinity) {
        wait();
        frame();
      }
    }
  });
}
