// A game client that runs just ahead of its server, so that each input arrives before its tick.
// It runs unchanged in Node and in a browser.

import { type Clock, FrameLimiter, GameLoop, SyncedClock, systemClock } from 'frame-pacer';
import { type Connection, TICK_RATE, type ToClient, type ToServer } from './protocol';

/** The client runs far enough ahead for this share of the last `RECENT_PINGS` round trips. */
const COVERED = 0.9;
const RECENT_PINGS = 40;
const SAFETY_MS = 2;

export interface Controls {
  /** The player's input for this tick: -1, 0 or 1. */
  move(tick: number): number;
  onResult(message: Exclude<ToClient, { type: 'pong' }>): void;
}

/** `socket` must be open. Closing it ends the game. */
export function joinGame(socket: Connection, controls: Controls, clock: Clock = systemClock) {
  const send = (message: ToServer): void => socket.send(JSON.stringify(message));
  const server = new SyncedClock({ clock });
  const loop = new GameLoop({
    tickRate: TICK_RATE,
    origin: 0,
    clock: server,
    update: (_stepMs, tick) => send({ type: 'input', tick, move: controls.move(tick) }),
  });
  const pings = new FrameLimiter({ fps: 4, immediate: true, clock });
  pings.start(() => send({ type: 'ping', sentAt: clock.now() }));
  let roundTrips: number[] = [];

  function onPong(sentAt: number, time: number): void {
    const receivedAt = clock.now();
    roundTrips = [receivedAt - sentAt, ...roundTrips].slice(0, RECENT_PINGS);
    const slowMs = roundTrips.toSorted((a, b) => a - b)[Math.floor(roundTrips.length * COVERED)];
    // At worst, all of a slow round trip's extra delay was on the way out.
    server.aheadMs = (slowMs as number) - Math.min(...roundTrips) / 2 + SAFETY_MS;
    server.observeRoundTrip({ sentAt, time, receivedAt });
    // Until the first reply, the client does not know which tick it is.
    if (loop.state === 'idle') loop.start();
  }

  socket.addEventListener('message', ({ data }) => {
    const message: ToClient = JSON.parse(String(data));
    if (message.type === 'pong') onPong(message.sentAt, message.time);
    else controls.onResult(message);
  });
  socket.addEventListener('close', () => {
    pings.stop();
    loop.stop();
  });
  return { server, loop };
}
