// One limiter that ticks every room, against one limiter for each.

import { setTimeout as delay } from 'node:timers/promises';
import { FrameLimiter, now } from 'frame-pacer';
import { burn, cpuMs, median, printTable, quantile } from './support';

const FPS = 60;
const PERIOD_MS = 1000 / FPS;
const ROUNDS = 3;
const ROUND_MS = 700;
const SETTLE_MS = 200;
/** All the rooms together work for this long in each period: 30% of a core. */
const WORK_MS = 5;

type Tick = () => void;
const LAYOUTS: Record<string, (ticks: Tick[]) => FrameLimiter[]> = {
  'One for all': (ticks) => [
    new FrameLimiter({ fps: FPS }).start(() => {
      for (const tick of ticks) tick();
    }),
  ],
  'One each': (ticks) =>
    ticks.map((tick) =>
      new FrameLimiter({ fps: FPS, origin: Math.random() * PERIOD_MS }).start(tick),
    ),
};

interface Result {
  jitters: number[];
  /** How long a 1 ms timer, which stands for a request, had to wait beyond that. */
  waits: number[];
  cpuShares: number[];
}

async function runRound(rooms: number, layout: (typeof LAYOUTS)[string], result: Result) {
  let measuring = false;
  const ticks = Array.from({ length: rooms }, () => {
    let last = 0;
    return (): void => {
      const time = now();
      if (measuring) result.jitters.push(Math.abs(time - last - PERIOD_MS));
      last = time;
      // A room's work varies from tick to tick, which moves the rooms behind it.
      burn((2 * Math.random() * WORK_MS) / rooms);
    };
  });
  const limiters = layout(ticks);
  await delay(SETTLE_MS);
  measuring = true;
  const [began, cpuBefore] = [now(), cpuMs()];
  await delay(ROUND_MS);
  result.cpuShares.push((cpuMs() - cpuBefore) / (now() - began));
  measuring = false;
  for (const end = now() + SETTLE_MS; now() < end; ) {
    const asked = now();
    await delay(1);
    result.waits.push(Math.max(0, now() - asked - 1));
  }
  await Promise.all(limiters.map((limiter) => limiter.stop()));
}

async function main(): Promise<void> {
  const rows = [['Rooms', 'Limiters', 'CPU', 'Jitter P50, µs', 'P99', 'A request waits, P99, ms']];
  for (const rooms of [10, 100, 1000]) {
    const results = Object.entries(LAYOUTS).map(([name, layout]) => {
      const result: Result = { jitters: [], waits: [], cpuShares: [] };
      return { name, layout, result };
    });
    for (let round = 0; round < ROUNDS; round++) {
      for (const { layout, result } of results) await runRound(rooms, layout, result);
    }
    for (const { name, result } of results) {
      rows.push([
        String(rooms),
        name,
        `${(100 * median(result.cpuShares)).toFixed(0)}%`,
        ...[0.5, 0.99].map((share) => (1000 * quantile(result.jitters, share)).toFixed(0)),
        quantile(result.waits, 0.99).toFixed(1),
      ]);
    }
  }
  const method = `Rooms at ${FPS} fps, whose work comes to 30% of a core in all. Jitter is each room's own.`;
  printTable('One limiter, or one for each room', method, rows);
}

main();
