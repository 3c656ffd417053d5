// The real @ircam/sync client, given the same pings as the other followers.

import { createRequire } from 'node:module';
import { join } from 'node:path';
import { installPackages } from '../../scripts/support/install-packages';
import type { Follower } from '../../sim/sync/followers';

/** Its times are in seconds. */
type Pong = (id: number, sentAt: number, reached: number, answered: number) => void;
interface SyncClient {
  start(send: (id: number) => void, receive: (listener: Pong) => void): void;
  stop(): void;
  getSyncTime(local: number): number;
}

/**
 * By default it learns no drift for two minutes, and corrects by at most 160 ppm. With these it
 * learns at once, from the last 40 s as SyncedClock does, and may step.
 */
export const TUNED = {
  longTermDataTrainingDuration: 10,
  longTermDataDuration: 40,
  pingSeriesDelay: { min: 2.5, max: 2.5 },
  estimationMonotonicity: false,
};

export function ircamSync(options: object): Follower {
  installPackages('bench/timing/rivals');
  const rival = createRequire(join(__dirname, 'rivals/package.json'))('@ircam/sync');
  let seconds = 0;
  let pingId = 0;
  let pong: Pong;
  const client: SyncClient = new rival.SyncClient(() => seconds, options);
  client.start(
    (id) => {
      pingId = id;
    },
    (listener) => {
      pong = listener;
    },
  );
  // With its timer stopped it sends no ping of its own, and takes each reply as its first ping's.
  client.stop();
  return {
    observe({ time, at, sentAt = at }) {
      seconds = at / 1000;
      pong(pingId, sentAt / 1000, time / 1000, time / 1000);
      client.stop();
    },
    timeAt: (now) => client.getSyncTime(now / 1000) * 1000,
  };
}
