// The game client against a hand-written one, on virtual time: a calm minute, a stall, a restart.

import { MediaClock } from 'frame-pacer';
import { joinGame } from '../../examples/recipes/ws-game/client';
import { type Controls, TICK_RATE } from '../../examples/recipes/ws-game/protocol';
import { medianAndWorst } from '../timing/seeds';
import type { Comparison } from './comparison';
import { joinByHand } from './game-client-by-hand';
import { GameWorld } from './game-world';

const SEEDS = 21;

export async function play(join: typeof joinByHand, seed: number) {
  const world = new GameWorld(seed);
  const { clock } = world;
  let results: { arrivedAt: number; earlyMs: number | undefined }[] = [];
  const controls: Controls = {
    move: () => 1,
    onResult(result) {
      const earlyMs = 'earlyMs' in result ? result.earlyMs : undefined;
      results.push({ arrivedAt: (result.tick * 1000) / TICK_RATE - (earlyMs ?? 0), earlyMs });
    },
  };
  const watch = async (ms: number) => {
    results = [];
    await clock.runFor(ms);
    const inTime = results.filter(({ earlyMs }) => earlyMs !== undefined);
    return {
      latePercent: 100 * (1 - inTime.length / results.length),
      earlyMs: inTime.reduce((sum, { earlyMs = 0 }) => sum + earlyMs, 0) / inTime.length,
      /** The server's time when the first input that counted arrived. It restarts at 0. */
      firstMs: inTime[0]?.arrivedAt ?? Infinity,
    };
  };
  const client = join(world.connect, controls, new MediaClock({ clock, speed: 1.0002 }));
  const calm = await watch(60_000);
  world.stall(3000);
  await clock.runFor(4000);
  const stalled = await watch(10_000);
  world.restart();
  const rejoinMs = (await watch(1000)).firstMs;
  client.leave();
  return { calm, stalled, rejoinMs };
}

type Run = Awaited<ReturnType<typeof play>>;

const COLUMNS: Record<string, (run: Run) => number> = {
  'Late inputs, %': ({ calm }) => calm.latePercent,
  'Mean time early, ms': ({ calm }) => calm.earlyMs,
  'Late after a stall, %': ({ stalled }) => stalled.latePercent,
  'Time to rejoin, ms': ({ rejoinMs }) => rejoinMs,
};

export const compare: Comparison = async () => {
  const table = [['Client', ...Object.keys(COLUMNS)]];
  for (const [name, join] of Object.entries({ 'The recipe': joinGame, 'By hand': joinByHand })) {
    const runs: Run[] = [];
    for (let seed = 1; seed <= SEEDS; seed++) runs.push(await play(join, seed));
    table.push([name, ...Object.values(COLUMNS).map((of) => medianAndWorst(runs.map(of), 1))]);
  }
  const title = `A game client, simulated: the median of ${SEEDS} seeds, and the worst in brackets`;
  return [{ title, table, verdicts: [] }];
};
