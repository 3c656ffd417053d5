// Prometheus metrics for a server of many rooms, from a scrape that delays no tick.

import { subscribe } from 'node:diagnostics_channel';
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { type FrameLimiter, type FrameMessage, GameLoop } from 'frame-pacer';
import { Counter, Gauge, Histogram, Registry } from 'prom-client';

type Room = GameLoop | FrameLimiter;

/** A frame of a `GameLoop` can run several ticks. That of a plain limiter is one. */
function tickCounts(room: Room): { ticks: number; droppedTicks: number } {
  if (room instanceof GameLoop) return room.counts();
  const { frames, skipped } = room.counts();
  return { ticks: frames, droppedTicks: skipped };
}

/** `rooms` is read at each scrape, so a room that leaves the set leaves the metrics too. */
export function tickMetrics(rooms: Set<Room>): Registry {
  const registry = new Registry();
  const registers = [registry];

  // A room's totals cost nothing until a scrape asks for them.
  const perRoom = (name: string, help: string, read: (room: Room) => number): Counter =>
    new Counter({
      name,
      help,
      labelNames: ['room'],
      registers,
      collect() {
        this.reset();
        for (const room of rooms) this.inc({ room: room.name ?? '' }, read(room));
      },
    });
  perRoom('ticks_total', 'Ticks run', (room) => tickCounts(room).ticks);
  perRoom('ticks_dropped_total', 'Ticks dropped', (room) => tickCounts(room).droppedTicks);
  for (const cause of ['overrun', 'blocked', 'wake'] as const) {
    const help = `Late ticks whose cause was "${cause}"`;
    perRoom(`ticks_late_${cause}_total`, help, (room) => room.counts().misses[cause]);
  }

  // A tick that hangs moves no total, so this is the one to alert on.
  new Gauge({
    name: 'tick_overdue_seconds',
    help: 'How long the next tick has been due',
    labelNames: ['room'],
    registers,
    collect() {
      this.reset();
      for (const room of rooms) this.set({ room: room.name ?? '' }, room.overdueMs / 1000);
    },
  });

  // Percentiles come from histograms that all rooms share. One each would be thousands of series.
  const buckets = [0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25];
  const histogram = (name: string, help: string): Histogram =>
    new Histogram({ name, help, buckets, registers });
  const lateness = histogram('tick_lateness_seconds', 'How late ticks began');
  const work = histogram('tick_work_seconds', 'How long ticks took');
  subscribe('frame-pacer:frame', (message) => {
    const { frame, workMs } = message as FrameMessage;
    lateness.observe(frame.latenessMs / 1000);
    work.observe(workMs / 1000);
  });
  return registry;
}

/** `registry.metrics()` would format everything in one go. Here ticks run between the metrics. */
export function metricsServer(registry: Registry): Server {
  return createServer(async (_request, response) => {
    let text = '';
    for (const { name } of registry.getMetricsAsArray()) {
      await nextTurn();
      text += `${await registry.getSingleMetricAsString(name)}\n`;
    }
    await nextTurn();
    response.setHeader('Content-Type', registry.contentType).end(text);
  });
}

async function main(port: number): Promise<void> {
  const rooms = new Set<Room>();
  const server = metricsServer(tickMetrics(rooms)).listen(port, '127.0.0.1');
  for (let room = 1; room <= 100; room++) {
    rooms.add(new GameLoop({ tickRate: 60, name: `room-${room}`, update() {} }).start());
  }
  await once(server, 'listening');
  console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}/metrics`);
}

if (require.main === module) main(Number(process.argv[2] ?? 9464));
