// A game client that runs just ahead of its server, so that each input arrives before its tick.
// It runs unchanged in Node and in a browser.

import { FrameLimiter, GameLoop, SyncedClock, sleep, systemClock } from 'frame-pacer';
import { type Connection, type Controls, TICK_RATE, type ToClient } from './protocol';

/** It connects again whenever the socket closes, until `leave()`. */
export function joinGame(connect: () => Connection, controls: Controls, clock = systemClock) {
  const server = new SyncedClock({ clock, aheadMs: 'auto', onJump: controls.onJump });
  let socket: Connection | undefined;
  const send = (message: object) => socket?.send(JSON.stringify(message));
  const update = (_: number, tick: number) =>
    send({ type: 'input', tick, move: controls.move(tick) });

  function join(): void {
    const loop = new GameLoop({ tickRate: TICK_RATE, origin: 0, clock: server, update });
    const pings = new FrameLimiter({ fps: 4, immediate: true, clock });
    server.reset(); // This may be another server, so the first reply sets the time.
    socket = connect();
    socket.addEventListener('open', () => {
      pings.start(() => send({ type: 'ping', sentAt: clock.now() }));
    });
    socket.addEventListener('message', ({ data }) => {
      const message: ToClient = JSON.parse(String(data));
      if (message.type !== 'pong') return controls.onResult(message);
      server.observeRoundTrip({ ...message, receivedAt: clock.now() });
      if (loop.state === 'idle') loop.start();
    });
    socket.addEventListener('close', async () => {
      await Promise.all([pings.stop(), loop.stop(), sleep(100, { clock })]);
      if (socket) join();
    });
  }

  function leave(): void {
    socket?.close();
    socket = undefined;
  }

  join();
  /** When to draw other players at: news takes as long to come as inputs to go, plus two ticks. */
  const drawTime = () => server.now() - 2 * server.aheadMs - 2000 / TICK_RATE;
  return { server, drawTime, leave };
}
