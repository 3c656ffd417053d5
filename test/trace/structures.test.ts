import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Largest } from '../../lib/trace/explain/largest';
import { Spans } from '../../lib/trace/explain/spans';
import { finish, sorted } from '../../lib/trace/explain/steps';
import { Ring } from '../../lib/trace/ring';

const contents = (rows) =>
  Array.from({ length: rows.length }, (_, row) => `${rows.tag(row)} ${rows.get(row, 1)}`).join();

test('a ring gives its latest rows, and later writes never change them', () => {
  const bursts = fc.array(fc.nat(1500), { maxLength: 5 });
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 1200 }), bursts, (capacity, bursts) => {
      const ring = new Ring(2, capacity);
      const all = [];
      const readings = bursts.map((burst) => {
        for (let row = 0; row < burst; row++) {
          ring.add(all.length, [0, 2 * all.length]);
          all.push(`${all.length} ${2 * all.length}`);
        }
        ring.rows().release();
        return [ring.rows(), all.slice(-capacity).join()];
      });
      for (const [rows, expected] of readings) expect(contents(rows)).toBe(expected);
    }),
    { numRuns: 50 },
  );
});

test('spans answer as a walk over all of them would', () => {
  const gapsAndLengths = fc.array(fc.tuple(fc.nat(5), fc.integer({ min: 1, max: 50 })), {
    maxLength: 200,
    size: 'max',
  });
  fc.assert(
    fc.property(gapsAndLengths, fc.nat(3000), fc.nat(3000), (shapes, from, length) => {
      const spans = new Spans(shapes.length);
      const to = from + length;
      let end = 0;
      const overlaps = shapes.map(([gap, ms], index) => {
        end += gap + ms;
        spans.add(index, end - ms, end);
        return Math.max(0, Math.min(to, end) - Math.max(from, end - ms));
      });
      expect(spans.total(from, to)).toBe(overlaps.reduce((sum, ms) => sum + ms, 0));
      expect(overlaps[spans.heaviest(from, to)?.tag] ?? 0).toBe(Math.max(0, ...overlaps));
    }),
  );
});

test('the running P99 is that of the sorted values', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(300), { minLength: 1, maxLength: 900, size: 'max' }), (values) => {
      const p99 = Largest.forP99(values.length);
      for (const value of values) p99.add(value);
      expect(p99.least).toBe(
        values.toSorted((a, b) => a - b)[Math.ceil((99 * values.length) / 100) - 1],
      );
    }),
  );
});

test('sorting in steps gives what one sort would, ties included', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(40), { maxLength: 500, size: 'max' }), (keys) => {
      const items = [...keys.entries()];
      const order = (a, b) => a[1] - b[1];
      expect(finish(sorted([...items], order))).toEqual(items.sort(order));
    }),
    { numRuns: 30 },
  );
});
