// Puts the addon's clock on the timeline of the host's performance.now().

import type { Addon } from './addon';

type AddonClock = Pick<Addon, 'now' | 'shiftClock' | 'spinUntil'>;
type AlignedClock = Pick<Addon, 'now' | 'spinUntil'>;

const CALIBRATION_SAMPLES = 64;

/** Far shorter than any suspend, and well above the 15.625 ms step of the coarsest host clock. */
const PARTED_MS = 50;

/**
 * How far the host's clock is ahead. Each pair of readings gives a lower bound, so with the highest
 * one the host has always reached a deadline that the addon has reached, unless it coarsens its
 * clock.
 */
function measureOffset(addon: AddonClock, hostNow: () => number): number {
  let offsetMs = -Infinity;
  for (let sample = 0; sample < CALIBRATION_SAMPLES; sample++) {
    offsetMs = Math.max(offsetMs, hostNow() - addon.now());
  }
  return offsetMs;
}

/** For a host that reads the same clock of the OS as the addon does. */
export function alignOnce(addon: AddonClock, hostNow: () => number): AlignedClock {
  addon.shiftClock(measureOffset(addon, hostNow));
  return addon;
}

/**
 * For a host whose clock may stop in a suspend while the addon's runs on, as Chromium's does on
 * macOS, or the other way round. The clocks are compared whenever the addon's has moved on by
 * PARTED_MS, so the very first reading after it has run through a suspend is put right.
 */
export function keepAligned(addon: AddonClock, hostNow: () => number): AlignedClock {
  let comparedAt = alignOnce(addon, hostNow).now();

  const compare = (time: number): number => {
    comparedAt = time;
    if (Math.abs(hostNow() - time) < PARTED_MS) return time;
    // The thread may only have lost its core between the two readings.
    const offsetMs = measureOffset(addon, hostNow);
    if (Math.abs(offsetMs) > PARTED_MS / 2) {
      addon.shiftClock(offsetMs);
      comparedAt += offsetMs;
    }
    return now();
  };

  const now = (): number => {
    const time = addon.now();
    return time - comparedAt < PARTED_MS ? time : compare(time);
  };

  return {
    now,
    spinUntil(time) {
      for (;;) {
        addon.spinUntil(time);
        const reading = now();
        if (reading >= time) return reading;
      }
    },
  };
}
