import fc from 'fast-check';
import { expect, test } from 'vitest';
import { blankRecord } from '../../lib/schedule/frame';
import { FrameLog } from '../../lib/stats/frame-log';

test('a window that grows loses no frame, and holds what a fixed one of its size would', () => {
  const spell = fc.record({
    offered: fc.constantFrom(1, 5, 64, 127, 128, 256, 300),
    frames: fc.nat(400),
    wideOneIn: fc.constantFrom(3, 1000),
  });
  fc.assert(
    fc.property(fc.constantFrom(1, 64, 127), fc.array(spell, { maxLength: 5 }), (first, spells) => {
      const source = { offered: first, frames: () => source.offered };
      const log = new FrameLog(first, source);
      const records = [];
      let size = 0;
      for (const { offered, frames, wideOneIn } of spells) {
        source.offered = offered;
        for (let n = 0; n < frames; n++) {
          const count = records.length + 1;
          const deltaMs = count % wideOneIn === 0 ? 7 : 10;
          const times = { time: 10 * count, deadline: 10 * count, deltaMs, stepMs: 10 };
          const measures = { latenessMs: count % 5, plannedMs: 10, spunMs: 0, workMs: 1 };
          records.push({ ...blankRecord(), slot: count, count, ...times, ...measures });
          log.add(records.at(-1));
          size = Math.min(size + 1, log.capacity);
        }
        if (size === 0) continue;
        const fixed = new FrameLog(size);
        for (const record of records) fixed.add(record);
        expect(log.history()).toEqual(fixed.history());
        expect(log.stats()).toEqual(fixed.stats());
      }
    }),
    { numRuns: 60 },
  );
});
