// How closely SyncedClock and the usual methods follow simulated sources.

import { errorMs, follow, intervalChangeUs, lastWrongMs, recoveryMs } from '../../sim/sync/follow';
import { average, delayLockedLoop, type Follower, syncedClock } from '../../sim/sync/followers';
import { PASTS } from '../../sim/sync/pasts';
import {
  MAX_INTERVAL_CHANGE_US,
  MAX_RECOVERY_MS,
  type Source,
  TARGETS,
} from '../../sim/sync/sources';
import { SLIPS, UGLY_SOURCES } from '../../sim/sync/troubles';
import { ircamSync, TUNED } from './ircam-sync';
import { medianAndWorst, met, overSeeds } from './seeds';

type Followers = Record<string, () => Follower>;

const hasPings = (name: string) => name.startsWith('Server');

/** The window and the bandwidth are those that gave the least error on each kind of source. */
function followersFor(name: string): Followers {
  const [windowMs, bandwidthHz] = hasPings(name) ? [20_000, 0.005] : [500, 0.05];
  return {
    SyncedClock: syncedClock,
    Average: () => average(windowMs),
    'Delay-locked loop': () => delayLockedLoop(bandwidthHz),
  };
}

const RIVALS: Followers = {
  '@ircam/sync': () => ircamSync({}),
  '@ircam/sync, tuned': () => ircamSync(TUNED),
};

const runs = (seeds: number, source: Source, make: () => Follower) =>
  overSeeds(seeds, (seed) => follow(source, make(), seed));

export function followingTable(seeds: number): string[][] {
  const head = ['Source', 'Follower', 'P99 error, ms', 'P99 interval change, µs', 'Both in target'];
  const rows = TARGETS.flatMap(({ name, source, maxErrorMs }) =>
    Object.entries({ ...followersFor(name), ...(hasPings(name) && RIVALS) }).map(([by, make]) => {
      const all = runs(seeds, source, make);
      return [
        `${name} (${maxErrorMs} ms)`,
        by,
        medianAndWorst(all.map(errorMs), 2),
        medianAndWorst(all.map(intervalChangeUs), 1),
        met(
          all,
          (run) => errorMs(run) <= maxErrorMs && intervalChangeUs(run) <= MAX_INTERVAL_CHANGE_US,
        ),
      ];
    }),
  );
  return [head, ...rows];
}

export function slipTable(seeds: number): string[][] {
  const head = ['Slip', 'Error under 1 ms after, s', 'Within 8 s', 'Jumps'];
  const rows = Object.entries(SLIPS).map(([name, source]) => {
    const all = overSeeds(seeds, (seed) => {
      const follower = syncedClock();
      const ms = recoveryMs(follow(source, follower, seed), 1);
      return { ms, jumps: follower.clock.status().jumps - 1 };
    });
    return [
      name,
      medianAndWorst(
        all.map(({ ms }) => ms / 1000),
        1,
      ),
      met(all, ({ ms }) => ms <= MAX_RECOVERY_MS),
      medianAndWorst(
        all.map(({ jumps }) => jumps),
        0,
      ),
    ];
  });
  return [head, ...rows];
}

/** A clock has recovered once it stays within 2 ms, or on the internet's pings within 5. */
export function recoveryTable(seeds: number): string[][] {
  const rows = Object.entries(PASTS).map(([name, source]) => [
    name,
    medianAndWorst(
      runs(seeds, source, syncedClock).map(
        (errors) => lastWrongMs(errors, hasPings(name) ? 5 : 2) / 1000,
      ),
      1,
    ),
  ]);
  return [['Past', 'Right for good after, s'], ...rows];
}

export function uglyTable(seeds: number): string[][] {
  const rows = Object.entries(UGLY_SOURCES).map(([name, source]) => [
    name,
    ...Object.values(followersFor(name)).map((make) =>
      medianAndWorst(runs(seeds, source, make).map(errorMs), 2),
    ),
  ]);
  return [['Source', ...Object.keys(followersFor(''))], ...rows];
}
