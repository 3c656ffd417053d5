import { expect } from 'vitest';

export { seeded } from '../support/random';

export const R = 1000 / 60;

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const near = (values, digits = 6) => values.map((value) => expect.closeTo(value, digits));

/** Expects `call` to refuse a negative number, NaN and other types, naming `name` each time. */
export function expectRefusals(name, call) {
  for (const value of [-1, NaN, true, {}, null]) {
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
