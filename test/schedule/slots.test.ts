import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Grid } from '../../lib/schedule/grid';
import { parseRate } from '../../lib/schedule/rate';

const fps = fc.oneof(
  fc.constantFrom(20, 60, 144, '60000/1001'),
  fc.double({ min: 1, max: 2000, noNaN: true }),
);
const anchors = fc.double({ min: 0, max: 1e9, noNaN: true });

test('slotAt agrees with the deadlines themselves', () => {
  fc.assert(
    fc.property(fps, anchors, fc.nat(1e7), (rate, anchor, slot) => {
      const grid = new Grid(parseRate('fps', rate), anchor);
      const deadline = grid.deadline(slot);
      expect(grid.slotAt(deadline)).toBe(slot);
      expect(grid.slotAt(deadline - 1e-5)).toBe(slot - 1);
    }),
    { numRuns: 2000 },
  );
});
