// Blame from made-up evidence about real time, which no virtual clock can give.

import { expect, test } from 'vitest';
import { GARBAGE } from '../../lib/trace/evidence';
import { missesOf } from '../../lib/trace/explain/misses';
import { madeUp } from './made-up';

const site = (name) => ({ function: name, file: 'db.js', line: 88 });

/** A frame runs from 10 ms until `workEnd`. The next begins at 60 ms, `lateMs` late. */
function lateFrame({ workEnd = 11, cause = 'blocked', lateMs = 40, idleMs = 0, ...rows }) {
  const { tables, loop, evidence } = madeUp();
  const room = loop('room', 10);
  room.frame(10, { workMs: workEnd - 10, idleMs });
  room.frame(60, { cause, latenessMs: lateMs });
  for (const [table, added] of Object.entries(rows)) {
    for (const [tag, ...row] of added) tables[table].add(tag, row);
  }
  const [{ culprit, culpritMs, coreWaitMs }] = missesOf(evidence());
  return [culprit, culpritMs, coreWaitMs];
}

const overrun = { workEnd: 60, cause: 'overrun' };
const totals = (coreWaitMs, throttles) => [
  [null, 0, 0, 0],
  [null, 61, coreWaitMs, throttles],
];

test.each([
  ['a collection', { pauses: [['major', 15, 59]] }, { kind: 'gc', collection: 'major' }, 44],
  [
    'a collection inside its own frame',
    { ...overrun, pauses: [['major', 12, 55]] },
    { kind: 'gc', collection: 'major' },
    43,
  ],
  [
    'work with a short collection',
    { ...overrun, pauses: [['minor', 30, 33]] },
    { kind: 'work', count: 1 },
    50,
  ],
  [
    'the hottest function of its own frame',
    {
      ...overrun,
      samples: [
        [site('small'), 10, 22],
        [site('large'), 22, 60],
      ],
    },
    { kind: 'work', count: 1, ...site('large') },
    50,
  ],
  [
    'a function that began before the frame was due',
    { samples: [[site('saveWorld'), 16, 60]] },
    { kind: 'code', ...site('saveWorld') },
    44,
  ],
  [
    'no function in a delay of one sample',
    { lateMs: 1, samples: [[site('step'), 59, 61]] },
    { kind: 'code' },
    1,
  ],
  [
    'no function with a small share',
    { ...overrun, samples: [[site('physics'), 10, 14]] },
    { kind: 'work', count: 1 },
    50,
  ],
  ['an await', { ...overrun, idleMs: 48 }, { kind: 'work', count: 1, waiting: true }, 50],
  ['work with a short await', { ...overrun, idleMs: 5 }, { kind: 'work', count: 1 }, 50],
  [
    'marking, which only the samples show',
    {
      ...overrun,
      samples: [
        [site('churn'), 10, 20],
        [{ ...GARBAGE }, 20, 60],
      ],
    },
    { kind: 'gc', collection: 'incremental' },
    40,
  ],
  [
    'a function that the samples show, though V8 was marking',
    { ...overrun, pauses: [['incremental', 5, 6]], samples: [[site('saveWorld'), 10, 60]] },
    { kind: 'work', count: 1, ...site('saveWorld') },
    50,
  ],
  [
    'a function, though the thread had waited long for a core before it',
    {
      samples: [[site('saveWorld'), 20, 60]],
      readings: [
        [null, -100, 0, 0],
        [null, 22, 80, 0],
        [null, 60, 105, 0],
      ],
    },
    { kind: 'code', ...site('saveWorld') },
    40,
    27,
  ],
  ['a late wake, where no quota is known', { cause: 'wake' }, { kind: 'os' }, 40],
  ['a quota', { cause: 'wake', readings: totals(0, 1) }, { kind: 'os', throttled: true }, 40],
  [
    'work that mostly waited for a core',
    { ...overrun, readings: totals(45, 0) },
    { kind: 'os', throttled: false },
    45,
  ],
  [
    'a full collection that waited behind its own helpers',
    { pauses: [['major', 15, 59]], readings: totals(30, 0) },
    { kind: 'gc', collection: 'major' },
    44,
  ],
  [
    'a full collection that a quota stopped',
    { pauses: [['major', 15, 59]], readings: totals(30, 1) },
    { kind: 'os', throttled: true },
    30,
  ],
  [
    'work that hardly waited',
    { ...overrun, readings: totals(2, 0) },
    { kind: 'work', count: 1 },
    50,
  ],
  [
    'a function that mostly waited for a core, but would have been too long alone',
    { samples: [[site('saveWorld'), 16, 60]], readings: totals(30, 0) },
    { kind: 'code', ...site('saveWorld') },
    44,
    30,
  ],
  [
    'a function, though the late frame then waited for a core',
    {
      samples: [[site('saveWorld'), 20, 60]],
      readings: [
        [null, 0, 0, 0],
        [null, 60, 30, 0],
        [null, 61, 31, 0],
      ],
    },
    { kind: 'code', ...site('saveWorld') },
    40,
    30,
  ],
  [
    'the OS, behind a function that would have ended in time alone',
    { samples: [[site('saveWorld'), 12, 60]], readings: totals(41, 0) },
    { kind: 'os', throttled: false },
    41,
  ],
  [
    'SIGSTOP in mid-frame',
    { ...overrun, resumes: [[null, 62]] },
    { kind: 'os', stopped: true },
    40,
  ],
  [
    'SIGSTOP, heard only after a wait for a core',
    { resumes: [[null, 80]], readings: [...totals(0, 0), [null, 80, 18, 0]] },
    { kind: 'os', throttled: false, stopped: true },
    40,
  ],
  [
    'code, before a later SIGSTOP',
    { resumes: [[null, 80]], readings: [...totals(0, 0), [null, 80, 1, 0]] },
    { kind: 'code' },
    40,
  ],
  ['code, after an earlier SIGSTOP', { resumes: [[null, 5]] }, { kind: 'code' }, 40],
])('it finds %s', (_name, evidence, culprit, culpritMs, coreWaitMs = undefined) => {
  expect(lateFrame(evidence)).toEqual([culprit, culpritMs, coreWaitMs]);
});
