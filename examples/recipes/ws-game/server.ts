// A game server that tells its time, and applies each input on the tick that the input names.

import type { AddressInfo } from 'node:net';
import { type Clock, GameLoop, systemClock } from 'frame-pacer';
import { WebSocketServer } from 'ws';
import { type Connection, TICK_RATE, type ToClient, type ToServer } from './protocol';

interface Player {
  position: number;
  inputs: Map<number, { move: number; earlyMs: number }>;
  send(message: ToClient): void;
}

export function hostGame(clock: Clock = systemClock) {
  const players = new Set<Player>();
  const loop = new GameLoop({ tickRate: TICK_RATE, origin: 0, clock, update }).start();

  function update(_stepMs: number, tick: number): void {
    for (const player of players) {
      // An input for an earlier tick is left only if a stall made the loop drop that tick.
      for (const [due, { move, earlyMs }] of player.inputs) {
        if (due > tick) continue;
        player.inputs.delete(due);
        player.position += move;
        player.send({ type: 'moved', tick: due, position: player.position, earlyMs });
      }
    }
  }

  function takeInput({ inputs, send }: Player, tick: number, move: number): void {
    const earlyMs = (tick * 1000) / TICK_RATE - clock.now();
    if (Number.isInteger(tick) && tick > loop.tick && earlyMs < 1000) {
      inputs.set(tick, { move: Math.sign(move) || 0, earlyMs });
    } else send({ type: 'refused', tick });
  }

  function admit(socket: Connection): void {
    const send = (message: ToClient): void => socket.send(JSON.stringify(message));
    const player: Player = { position: 0, inputs: new Map(), send };
    players.add(player);
    socket.addEventListener('close', () => players.delete(player));
    socket.addEventListener('message', ({ data }) => {
      try {
        const message: ToServer = JSON.parse(String(data));
        if (message.type === 'input') takeInput(player, message.tick, message.move);
        else send({ type: 'pong', sentAt: message.sentAt, time: clock.now() });
      } catch {
        socket.close();
      }
    });
  }

  return { loop, admit };
}

if (require.main === module) {
  const { admit } = hostGame();
  const server = new WebSocketServer({ host: '127.0.0.1', port: Number(process.argv[2] ?? 8080) });
  server.on('connection', (socket) => admit(socket.on('error', console.error)));
  server.on('listening', () => {
    console.log(`Join at ws://127.0.0.1:${(server.address() as AddressInfo).port}`);
  });
}
