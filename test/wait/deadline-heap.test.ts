import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DeadlineHeap } from '../../lib/wait/deadline-heap';

test('after any adds and removes, the heap agrees with a stable sort', () => {
  const acts = fc.array(fc.oneof(fc.record({ time: fc.nat(12) }), fc.record({ at: fc.nat(40) })), {
    maxLength: 200,
    size: 'max',
  });
  fc.assert(
    fc.property(acts, (acts) => {
      const heap = new DeadlineHeap();
      const sorted = [];
      const places = new Int32Array(256);
      for (const { time, at } of acts) {
        if (at === undefined) {
          const entry = { ticket: 0, time };
          heap.add(entry, time);
          sorted.push(entry);
          sorted.sort((a, b) => a.time - b.time);
        } else if (sorted.length > 0) {
          heap.remove(sorted.splice(at < sorted.length ? at : 0, 1)[0]);
        }
        expect(heap.first).toBe(sorted[0]);
      }
      const listed = [...places.subarray(0, heap.placesUntil(6, places))];
      const early = new Set(listed.map((place) => heap.entryAt(place)).filter(Boolean));
      expect(early).toEqual(new Set(sorted.filter(({ time }) => time <= 6)));
      expect([heap.size, heap.firstTime]).toEqual([sorted.length, sorted[0]?.time ?? Infinity]);
    }),
  );
});
