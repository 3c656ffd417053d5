import { evidenceOf, FRAME, MISSES, makeTables, REAL_TIME, STINT } from '../../lib/trace/evidence';

/** Makes up evidence about real time. Frames must be added in the order of their ends. */
export function madeUp(tables = makeTables(100_000)) {
  let loops = 0;
  function loop(name, periodMs) {
    const loop = { id: ++loops, name, base: REAL_TIME };
    let count = 0;
    function frame(start, { cause = null, workMs = 1, ...columns } = {}) {
      const miss = MISSES.indexOf(cause);
      const all = {
        scale: 1,
        count: ++count,
        deltaMs: periodMs,
        periodMs,
        workMs,
        miss,
        ...columns,
      };
      const row = Object.assign(Array(tables.frames.width).fill(0), [start, start + workMs]);
      for (const [column, value] of Object.entries(all)) row[FRAME[column]] = value;
      tables.frames.add(loop, row);
      const stint = Object.assign(Array(tables.stints.width).fill(0), {
        0: start,
        1: columns.idleMs ? start : start + workMs,
        [STINT.wokeLate]: Number(cause === 'wake'),
        [STINT.count]: count,
      });
      tables.stints.add(loop, stint);
    }
    return { loop, frame };
  }
  const thread = { pid: 1, threadId: 0, originMs: 0, notes: [] };
  return { tables, loop, evidence: (info = {}) => ({ ...evidenceOf(thread, tables), ...info }) };
}
