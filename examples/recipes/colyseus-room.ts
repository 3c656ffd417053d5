// A Colyseus 0.18 room whose simulation is paced by a GameLoop, and not by setTimestep.

import type { AddressInfo } from 'node:net';
import { Room, Server } from '@colyseus/core';
import { schema, t } from '@colyseus/schema';
import { WebSocketTransport } from '@colyseus/ws-transport';
import { GameLoop } from 'frame-pacer';

const World = schema({ ticks: t.uint32(), simulatedMs: t.float64() });

export class GameRoom extends Room<{ state: InstanceType<typeof World> }> {
  override state = new World({ ticks: 0, simulatedMs: 0 });
  readonly loop = new GameLoop({
    tickRate: 20,
    update: (stepMs) => {
      this.clock.tick();
      this.update(stepMs);
    },
    onError: (error) => console.error(`A tick of room ${this.roomId} failed:`, error),
  });

  override onCreate(): void {
    // In a room with no timestep, the patch timer ticks the clock too, and takes a
    // share of each clock.deltaTime. A timestep of 24 days stops that.
    this.setTimestep(() => {}, 2 ** 31 - 1);
    this.loop.start();
  }

  override onDispose(): Promise<void> {
    return this.loop.stop();
  }

  update(stepMs: number): void {
    this.state.ticks += 1;
    this.state.simulatedMs += stepMs;
  }
}

export async function serve(port: number): Promise<{ server: Server; url: string }> {
  const transport = new WebSocketTransport();
  const server = new Server({ transport, greet: false });
  server.define('game', GameRoom);
  await server.listen(port, '127.0.0.1');
  const address = transport.server?.address() as AddressInfo;
  return { server, url: `ws://127.0.0.1:${address.port}` };
}

if (require.main === module) {
  serve(Number(process.argv[2] ?? 2567)).then(({ url }) => console.log(`Join "game" at ${url}`));
}
