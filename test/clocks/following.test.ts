// The benchmark's simulated sources, with one seed. They run on virtual time, so nothing varies.

import { describe, expect, it } from 'vitest';
import { errorMs, follow, intervalChangeUs, recoveryMs } from '../../sim/sync/follow';
import { syncedClock } from '../../sim/sync/followers';
import { MAX_INTERVAL_CHANGE_US, MAX_RECOVERY_MS, TARGETS } from '../../sim/sync/sources';
import { SLIPS, UGLY_SOURCES } from '../../sim/sync/troubles';

const SEED = 1;
/** Where the readings say too little for the usual limit. */
const WIDER_LIMITS_MS = {
  'Polled card, 50 ppm fast': 0.75,
  'Polled card, steps of 10 ms, 50 ppm fast': 3.4,
  'Server, a ping every 2 s': 8,
  'Server, bell-shaped delays': 8,
};

describe('SyncedClock', () => {
  it.each(TARGETS)('follows closely and smoothly: $name', ({ source, maxErrorMs }) => {
    const errors = follow(source, syncedClock(), SEED);
    expect(errorMs(errors)).toBeLessThan(maxErrorMs);
    expect(intervalChangeUs(errors)).toBeLessThan(MAX_INTERVAL_CHANGE_US);
  });

  it.each(Object.keys(SLIPS))('recovers: %s', (name) => {
    expect(recoveryMs(follow(SLIPS[name], syncedClock(), SEED), 1)).toBeLessThan(MAX_RECOVERY_MS);
  });

  it.each(Object.keys(UGLY_SOURCES))('keeps time: %s', (name) => {
    const { maxErrorMs } = TARGETS.find((target) => name.startsWith(target.name));
    const errors = follow(UGLY_SOURCES[name], syncedClock(), SEED);
    expect(errorMs(errors)).toBeLessThan(WIDER_LIMITS_MS[name] ?? maxErrorMs);
  });
});
