// How long a scrape of 100 rooms holds the thread, through the prom-client recipe.

import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { FrameLimiter, now } from 'frame-pacer';
import { askParent, median, printTable } from './support';

const ROOMS = 100;
const SCRAPES = 20;

// The recipes have a type check of their own, with their own packages.
const recipe: {
  tickMetrics(rooms: Set<FrameLimiter>): unknown;
  metricsServer(registry: unknown): Server;
} = require('../../examples/recipes/prometheus');

/** The longest turn of the event loop, while another process scrapes `server`. */
async function longestTurnMs(server: Server): Promise<number> {
  let longestMs = 0;
  let last = now();
  let watch = setImmediate(function turn() {
    const time = now();
    longestMs = Math.max(longestMs, time - last);
    last = time;
    watch = setImmediate(turn);
  });
  await askParent({ scrape: `http://127.0.0.1:${(server.address() as AddressInfo).port}/metrics` });
  clearImmediate(watch);
  return longestMs;
}

async function main(): Promise<void> {
  const rooms = new Set<FrameLimiter>();
  const registry = recipe.tickMetrics(rooms);
  for (let room = 0; room < ROOMS; room++) {
    const limiter = new FrameLimiter({ fps: Infinity, name: `room-${room}` });
    while (limiter.waitSync().count < 4096);
    limiter.fps = 60;
    rooms.add(limiter);
  }
  // At phases of their own, as rooms are that open at different times.
  for (const room of rooms) {
    room.reset();
    room.start(() => {});
    await delay(1);
  }

  const server = recipe.metricsServer(registry);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const turnsMs: number[] = [];
  while (turnsMs.length < SCRAPES) {
    await delay(30);
    turnsMs.push(await longestTurnMs(server));
  }
  for (const room of rooms) room.stop();
  server.close();
  const method = `The longest turn of the event loop in each of ${SCRAPES} scrapes of ${ROOMS} rooms at 60 fps.`;
  printTable('A scrape', method, [
    ['First, ms', 'Median'],
    [turnsMs[0] as number, median(turnsMs)].map((ms) => ms.toFixed(2)),
  ]);
}

main();
