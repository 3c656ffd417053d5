import { R, seeded, times } from './support';

/** Streams in the shape that `readCapture` gives, each with a fault that real captures have. */
export function faultyStreams() {
  const random = seeded();
  const noise = (ms) => (2 * random() - 1) * ms;

  /** Frames that last `refreshesOf(n)` each, and are presented `lateMs(n)` after a vblank. */
  function vsynced(refreshesOf, lateMs = () => 0) {
    let vblank = 0;
    return times(400, (n) => {
      vblank += refreshesOf(n) * (R + 0.004);
      return {
        presentedAt: vblank + 1 + noise(0.9) + lateMs(n),
        shownAt: vblank + R + noise(0.08),
      };
    });
  }

  /** Faster than the display, so some frames are never shown. */
  function withoutVsync() {
    let presentedAt = 0;
    return times(400, (n) => {
      presentedAt += (n % 40 < 25 ? 11 : 11.9) + noise(0.2);
      const vblank = Math.ceil(presentedAt / R) * R;
      return { presentedAt, shownAt: vblank - presentedAt > 11 ? NaN : vblank };
    });
  }

  const outOfOrder = vsynced(() => 1);
  outOfOrder[200].shownAt = outOfOrder[199].shownAt - 1.2;

  return new Map([
    ['steady', vsynced(() => 1)],
    [
      'late, then hurried',
      vsynced(
        () => 1,
        (n) => (n % 13 ? 0 : 14 * random()),
      ),
    ],
    ['missed vblanks and idle gaps', vsynced((n) => (n % 50 === 1 ? 34 : n % 7 ? 1 : 2))],
    ['30 fps, then 60', vsynced((n) => (n < 100 ? 2 : 1))],
    ['vsync off', withoutVsync()],
    ['shown out of order', outOfOrder],
  ]);
}
