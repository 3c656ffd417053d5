import { expect } from 'vitest';
import { limitAnimationFrames } from '../../lib/timing';

export { seeded } from '../../sim/random';

export const R = 1000 / 60;

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const near = (values, digits = 6) => values.map((value) => expect.closeTo(value, digits));

export const gapsOf = (stamps) => stamps.slice(1).map((time, n) => time - stamps[n]);

/** The times of a display's refreshes, as a browser that rounds them to `grainMs` gives them. */
export const refreshTimes = (refreshRate, count, grainMs, startMs = 1000.3) =>
  times(count, (n) => Math.round((startMs + (n * 1000) / refreshRate) / grainMs) * grainMs);

/** Gives `limitAnimationFrames` an animation frame at each time, and returns what it let through. */
export function limitFrames(options, stamps, callback) {
  let receiver = (_time) => {};
  const source = {
    requestAnimationFrame(next) {
      receiver = next;
      return 1;
    },
  };
  const frames = [];
  const handle = limitAnimationFrames({ ...options, source }, (frame) => {
    frames.push(frame);
    callback?.(handle);
  });
  for (const time of stamps) receiver(time);
  return { frames, handle };
}

/** Expects `call` to refuse a negative number, NaN and other types, naming `name` each time. */
export function expectRefusals(name, call, tooLow = -1) {
  for (const value of [tooLow, NaN, true, {}, null]) {
    const kind = typeof value === 'number' ? 'RangeError' : 'TypeError';
    expect(() => call(value)).toThrow(
      expect.objectContaining({
        name: kind,
        code: expect.stringMatching(/^ERR_/),
        message: expect.stringContaining(name),
      }),
    );
  }
}
