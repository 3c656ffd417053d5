import { createRequire } from 'node:module';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { sleepSync } from 'frame-pacer';
import { afterAll, expect, test, vi } from 'vitest';
import { GameRoom, serve } from '../../../examples/recipes/colyseus-room';
import { root } from '../../support/run-node';

const { Client } = createRequire(join(root, 'examples/recipes/package.json'))('@colyseus/sdk');
const { server, url } = await serve(0);
const until = (condition) => vi.waitUntil(condition, { timeout: 20_000 });

afterAll(() => server.gracefullyShutdown(false));

/** Joins a new room over a real socket, and records each of the room's ticks. */
async function joinRoom(context) {
  const ticks = [];
  const { update } = GameRoom.prototype;
  const spy = vi.spyOn(GameRoom.prototype, 'update').mockImplementation(function (stepMs) {
    ticks.push({ stepMs, clockDeltaMs: this.clock.deltaTime, clockMs: this.clock.elapsedTime });
    update.call(this, stepMs);
  });
  context.onTestFinished(() => spy.mockRestore());
  const client = await new Client(url).create('game');
  await until(() => client.state?.ticks >= 3);
  return { client, room: spy.mock.contexts[0], ticks };
}

const sum = (ticks, key) => ticks.reduce((total, tick) => total + tick[key], 0);

test('every step is 50 ms, and a stall is made up for or counted as dropped', async (context) => {
  const { client, room, ticks } = await joinRoom(context);
  sleepSync(600);
  const stalledAt = ticks.length;
  await until(() => client.state.ticks >= stalledAt + 12);

  // Between two slices of a frame, some of its ticks are neither run nor dropped.
  const { loop } = room;
  const unaccounted = () =>
    loop.limiter.history().at(-1).slot - loop.tick - loop.logic.droppedTicks;
  await until(() => Math.abs(unaccounted()) < 1e-6);
  expect(loop.logic.droppedTicks).toBeGreaterThan(0);
  expect(room.state.simulatedMs).toBe(loop.tick * 50);
  expect(client.state.simulatedMs).toBeCloseTo(sum(ticks.slice(0, client.state.ticks), 'stepMs'));
  await client.leave();
});

test('the patch timer takes no share of the room’s clock, whose timers run', async (context) => {
  const { client, room, ticks } = await joinRoom(context);
  await new Promise((resolve) => room.clock.setTimeout(resolve, 300));
  expect(sum(ticks, 'clockDeltaMs')).toBe(ticks.at(-1).clockMs);
  await client.leave();
});

test('a tick that throws is reported, and the room goes on', async (context) => {
  const logged = vi.spyOn(console, 'error').mockImplementation(() => {});
  context.onTestFinished(() => logged.mockRestore());
  const { client, room, ticks } = await joinRoom(context);
  const error = new Error('planted');
  room.update.mockThrowOnce(error);
  const before = ticks.length;
  await until(() => ticks.length > before);
  expect(logged).toHaveBeenCalledWith(expect.stringContaining(room.roomId), error);
  await client.leave();
});

test('no tick follows disposal', async (context) => {
  const { client, room, ticks } = await joinRoom(context);
  await client.leave();
  await until(() => room.loop.state === 'stopped');
  const atDisposal = ticks.length;
  await delay(200);
  expect(ticks).toHaveLength(atDisposal);
});
