// The game client without this package. `clock` stands in for performance.now() and setTimeout.

import type { Clock } from 'frame-pacer';
import type { Connection, Controls, ToClient } from '../../examples/recipes/ws-game/protocol';

const TICK_MS = 1000 / 60;

export function joinByHand(connect: () => Connection, controls: Controls, clock: Clock) {
  const after = (ms: number, callback: () => void) => clock.schedule(clock.now() + ms, callback);
  let socket: Connection | undefined;
  let [offset, lead] = [0, 0];
  const send = (message: object) => socket?.send(JSON.stringify(message));
  const serverNow = () => clock.now() + offset + lead;

  function join(): void {
    let samples: { rtt: number; offset: number }[] = [];
    let [open, tick] = [true, 0];
    function ping(): void {
      if (!open) return;
      send({ type: 'ping', sentAt: clock.now() });
      after(250, ping);
    }
    function step(): void {
      if (!open) return;
      while ((tick + 1) * TICK_MS <= serverNow()) {
        send({ type: 'input', tick: ++tick, move: controls.move(tick) });
      }
      after(Math.max(1, Math.ceil((tick + 1) * TICK_MS - serverNow())), step);
    }
    socket = connect();
    socket.addEventListener('open', ping);
    socket.addEventListener('message', ({ data }) => {
      const message: ToClient = JSON.parse(String(data));
      if (message.type !== 'pong') return controls.onResult(message);
      const rtt = clock.now() - message.sentAt;
      const from = serverNow();
      samples = [{ rtt, offset: message.time + rtt / 2 - clock.now() }, ...samples].slice(0, 40);
      // The quickest ping gives the offset. Those that took twice as long met a stall.
      const sorted = samples.toSorted((a, b) => a.rtt - b.rtt);
      const best = sorted[0] as (typeof sorted)[number];
      const usual = sorted.filter((sample) => sample.rtt < 2 * best.rtt);
      offset = best.offset;
      lead = (usual[Math.floor(usual.length * 0.9)] ?? best).rtt - best.rtt / 2 + 2;
      if (samples.length > 1) return;
      controls.onJump?.({ from, to: serverNow() });
      tick = Math.floor(serverNow() / TICK_MS);
      step();
    });
    socket.addEventListener('close', () => {
      open = false;
      after(100, () => socket && join());
    });
  }

  function leave(): void {
    socket?.close();
    socket = undefined;
  }

  join();
  return { drawTime: () => serverNow() - 2 * lead - 2 * TICK_MS, leave };
}
