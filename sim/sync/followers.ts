// Ways to follow a source: ours, and the usual ones.

import { SyncedClock } from 'frame-pacer';
import { VirtualClock } from 'frame-pacer/testing';
import type { Reading } from './sources';

/** Both methods are called in the order of the follower's time. */
export interface Follower {
  observe(reading: Reading): void;
  timeAt(now: number): number;
}

export function syncedClock(): Follower & { clock: SyncedClock } {
  const base = new VirtualClock();
  const clock = new SyncedClock({ clock: base });
  return {
    clock,
    observe({ arrives, time, at, sentAt }) {
      base.sleepUntilSync(arrives);
      if (sentAt === undefined) clock.observe(time, at);
      else clock.observeRoundTrip({ sentAt, time, receivedAt: at });
    },
    timeAt(now) {
      base.sleepUntilSync(now);
      return clock.now();
    },
  };
}

/** A ping is taken to have been answered halfway. */
const offsetOf = ({ time, at, sentAt = at }: Reading): number => time - (at + sentAt) / 2;

/** The mean offset of the readings of the last `windowMs`. */
export function average(windowMs: number): Follower {
  const readings: Reading[] = [];
  let oldest = 0;
  let sum = 0;
  return {
    observe(reading) {
      readings.push(reading);
      sum += offsetOf(reading);
      while ((readings[oldest] as Reading).arrives < reading.arrives - windowMs) {
        sum -= offsetOf(readings[oldest++] as Reading);
      }
    },
    timeAt: (now) => now + sum / Math.max(1, readings.length - oldest),
  };
}

/** The second-order loop of Fons Adriaensen's "Using a DLL to filter time", for uneven gaps. */
export function delayLockedLoop(bandwidthHz: number): Follower {
  const omega = (2 * Math.PI * bandwidthHz) / 1000;
  let last: number | undefined;
  let offset = 0;
  let drift = 0;
  return {
    observe(reading) {
      if (last === undefined) offset = offsetOf(reading);
      const gapMs = reading.arrives - (last ?? reading.arrives);
      last = reading.arrives;
      offset += drift * gapMs;
      const error = offsetOf(reading) - offset;
      offset += Math.SQRT2 * omega * gapMs * error;
      drift += omega * omega * gapMs * error;
    },
    timeAt: (now) => now + offset + drift * (now - (last ?? now)),
  };
}
