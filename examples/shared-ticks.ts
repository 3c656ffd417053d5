// A client joins a second late, with a clock of its own, and runs each tick 50 ms before its server.

import { GameLoop, MediaClock, SyncedClock } from 'frame-pacer';
import { VirtualClock } from 'frame-pacer/testing';

async function main(): Promise<void> {
  const clock = new VirtualClock();
  const serverClock = new MediaClock({ clock, time: 500_000 });
  const match = { tickRate: 60, origin: serverClock.now() };
  const clientRanAt = new Map<number, number>();

  const server = new GameLoop({
    ...match,
    clock: serverClock,
    update(_stepMs, tick) {
      const ranAt = clientRanAt.get(tick);
      if (ranAt === undefined || tick % 30 !== 0) return;
      const aheadMs = (clock.now() - ranAt).toFixed(0);
      console.log(`Tick ${tick}: the client ran it ${aheadMs} ms before the server`);
    },
  }).start();
  await clock.runFor(1000);

  // A real client would pass each of its pings to observeRoundTrip().
  const serverTime = new SyncedClock({ clock, aheadMs: 50 });
  serverTime.observe(serverClock.now());
  const client = new GameLoop({
    ...match,
    clock: serverTime,
    update: (_stepMs, tick) => clientRanAt.set(tick, clock.now()),
  }).start();

  await clock.runFor(1600);
  await Promise.all([server.stop(), client.stop()]);
}

main();
