// Puts the addon's clock on the timeline of the host's performance.now().

import type { Addon } from './addon';

type AddonClock = Pick<Addon, 'now' | 'shiftClock' | 'spinUntil'>;
type AlignedClock = Pick<Addon, 'now' | 'spinUntil'>;

const CALIBRATION_SAMPLES = 64;

/**
 * The two clocks have parted if they differ by this much. It is far shorter than any suspend, and
 * well above the 15.625 ms step of the coarsest host clock.
 */
const PARTED_MS = 50;

/**
 * Measures how far the host's clock is ahead of the addon's. The host's is read first, so each pair
 * of readings gives a lower bound, and we take the highest. As a result, a deadline that the addon
 * has reached has also been reached by the host, unless the host rounds its clock.
 */
function measureOffset(addon: AddonClock, hostNow: () => number): number {
  let offsetMs = -Infinity;
  for (let sample = 0; sample < CALIBRATION_SAMPLES; sample++) {
    offsetMs = Math.max(offsetMs, hostNow() - addon.now());
  }
  return offsetMs;
}

/**
 * Aligns the clocks once. That is enough for a host that reads the same clock of the OS as the
 * addon does.
 */
export function alignOnce(addon: AddonClock, hostNow: () => number): AlignedClock {
  addon.shiftClock(measureOffset(addon, hostNow));
  return addon;
}

/**
 * Aligns the clocks, and keeps them aligned. While the machine is suspended, one clock may stop and
 * the other run on, as happens with Chromium on macOS. So they are compared whenever the addon's
 * has moved on by PARTED_MS. If it has run on through a suspend, its very first reading afterwards
 * is corrected.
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
