import { formatTable, microseconds, percent } from '../table';
import type { Program } from './program';
import type { Scenario } from './race';
import { type Figures, type Report, type Row, SAMPLES_FOR_P99 } from './report';

const round = (value: number): number => Number(value.toFixed(3));
const orDash = (value: number | null | undefined, format: (value: number) => string): string =>
  value === null || value === undefined ? '-' : format(value);
const tooFew = (row: Row): boolean => row.samples < SAMPLES_FOR_P99;

function describeProgram(program: Program): string {
  const { sockets, messagesPerSecond, inBursts, handlerMs, handlerSigma, sliceMs } = program;
  if (messagesPerSecond === 0) return `in a TCP server with ${sockets} silent sockets`;
  return [
    `in a TCP server that gets ${messagesPerSecond} messages a second`,
    `on ${sockets} sockets${inBursts ? ' that all speak at once' : ''},`,
    `each ${handlerSigma > 0 ? 'about ' : ''}${handlerMs} ms of work`,
    ...(sliceMs > 0 ? [`(and runs an endless job in slices of ${sliceMs} ms)`] : []),
  ].join(' ');
}

export function conditionsLine({
  rates,
  loops,
  workMs,
  load,
  durationMs,
  program,
}: Scenario): string {
  return [
    `${loops > 1 ? `${loops} loops at ` : ''}${rates.map(round).join(', ')} fps`,
    `${round(durationMs / 1000)} s a row`,
    workMs > 0 ? `${round(workMs)} ms of work a frame` : 'empty frames',
    ...(program ? [describeProgram(program)] : []),
    ...(load > 0 ? [`beside ${load} busy ${load > 1 ? 'processes' : 'process'}`] : []),
  ].join('; ');
}

export function machineLines({ machine, backend }: Pick<Report, 'machine' | 'backend'>): string[] {
  return [
    `Machine: ${machine.cpu}, ${machine.cores} cores, ${machine.os} ${machine.arch}, ${machine.runtime}`,
    `Back end: ${backend.backend} (clock ${backend.clock}, timer ${backend.timer}, waker ${backend.waker}, spin ${backend.spin})`,
  ];
}

export function headingLines(report: Report): string[] {
  return [conditionsLine(report.scenario), ...machineLines(report)];
}

interface Column {
  heading: string;
  /** The terminal has no room for this, and gives it in a note. */
  unit?: string;
  cell(row: Row): string;
  /** Lower is better. A column without it has no best value. */
  cost?(row: Row): number | null | undefined;
}

type Figure = NonNullable<Column['cost']>;

const lowest = (
  heading: string,
  unit: string,
  cost: Figure,
  format: (value: number) => string,
): Column => ({
  heading,
  unit,
  cost,
  cell: (row) => orDash(cost(row), format),
});
const jitter = (heading: string, key: 'p50' | 'p90' | 'p99' | 'max'): Column =>
  lowest(heading, 'µs', (row) => row.jitterMs?.[key], microseconds);
const wait = (heading: string, key: 'mean' | 'p99'): Column =>
  lowest(
    heading,
    'ms',
    (row) => row.otherWork?.waitMs?.[key],
    (ms) => ms.toFixed(2),
  );

const FRAME_COLUMNS: Column[] = [
  {
    heading: 'Rate',
    unit: 'fps',
    cell: (row) => orDash(row.fps, (fps) => fps.toFixed(2)),
    cost: (row) => row.rateError,
  },
  jitter('p50', 'p50'),
  jitter('p90', 'p90'),
  {
    ...jitter('P99', 'p99'),
    cell: (row) =>
      orDash(row.jitterMs?.p99, (ms) => `${microseconds(ms)}${tooFew(row) ? '*' : ''}`),
  },
  jitter('Max', 'max'),
  {
    heading: '≤50 µs',
    cell: (row) => orDash(row.within50us, percent),
    cost: ({ within50us }) => within50us && -within50us,
  },
  lowest('CPU', '', (row) => row.cpuShare, percent),
];
const MESSAGE_COLUMNS: Column[] = [
  wait('Wait', 'mean'),
  wait('P99 wait', 'p99'),
  { heading: 'Served', cell: ({ otherWork }) => `${otherWork?.served}/${otherWork?.sent}` },
];
const SLICES: Column = {
  heading: 'Slices/s',
  cell: (row) => orDash(row.otherWork?.slicesPerSecond, (rate) => rate.toFixed(0)),
};
const BLOCKS: Column = { heading: 'Blocks', cell: (row) => (row.blocks ? 'yes' : 'no') };
const SAMPLES: Column = { heading: 'Samples', cell: (row) => String(row.samples) };
const LOOP_DELAY = lowest('Loop delay', 'µs', (row) => row.loopDelayP99Ms, microseconds);

/** The columns that follow the contender's name. */
export function columnsOf({ rows, scenario: { program } }: Figures): Column[] {
  return [
    ...FRAME_COLUMNS,
    ...(program ? MESSAGE_COLUMNS : [BLOCKS]),
    ...(program?.sliceMs ? [SLICES] : []),
    SAMPLES,
    ...(rows.some((row) => row.loopDelayP99Ms !== null) ? [LOOP_DELAY] : []),
  ];
}

export function tableCells(run: Figures): string[][] {
  const columns = columnsOf(run);
  return [
    ['', ...columns.map(({ heading }) => heading)],
    ...run.rows.map((row) => [row.name, ...columns.map(({ cell }) => cell(row))]),
  ];
}

export const JITTER_AND_CPU_NOTES = [
  'p50 to Max are jitter in µs: |interval − period|, stamped inside the callback.',
  "CPU is the whole process's, as a share of one core.",
];

/** The notes that only some runs need. `lengthFlag` is the flag that makes a run longer. */
export function runNotes(
  { rows, scenario, machine, backend }: Report,
  lengthFlag: string,
): string[] {
  const notes = new Set<string>();
  // The addon turns cycle counts into time, which it can do on x64 only.
  const countsCycles = backend.backend === 'native' && machine.arch === 'x64';
  if (machine.os.startsWith('win32') && !countsCycles) {
    notes.add(
      'Windows counts CPU time here in steps of up to 15.625 ms, so CPU may be far too low.',
    );
  }
  if (rows.some((row) => row.loopDelayP99Ms !== null)) {
    notes.add("Loop delay is the event loop's P99 delay in µs, from a round of its own.");
  }
  if (rows.some((row) => row.otherWork)) {
    notes.add("Wait is the mean time in ms from a message's sending to its handler.");
  }
  if (rows.some(tooFew)) {
    notes.add(
      `Too few samples for a P99 (*), which needs ${SAMPLES_FOR_P99}: raise ${lengthFlag}.`,
    );
  }
  if (scenario.loops > 1) notes.add('Rows that block cannot run several loops, so are left out.');
  for (const { priority } of rows) {
    if (!priority) continue;
    const { requested, granted, reason } = priority;
    notes.add(
      `frame-pacer asked for ${requested} priority and got ${granted}${reason ? `: ${reason}` : ''}.`,
    );
  }
  return [...notes];
}

export function noteLines(report: Report): string[] {
  const rows = [...report.rows, ...(report.working?.rows ?? [])];
  return [...JITTER_AND_CPU_NOTES, ...runNotes({ ...report, rows }, '--duration')];
}

export const titleOf = ({ program }: Scenario): string =>
  program ? 'In a working program' : 'In an idle program';

export function formatReport(report: Report): string {
  const tables = [...(report.working ? [report.working] : []), report].map((run) => [
    titleOf(run.scenario),
    conditionsLine(run.scenario),
    '',
    formatTable(tableCells(run)),
  ]);
  return [machineLines(report), ...tables, noteLines(report)]
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}
