import type { Setting } from '../setting';
import { formatTable, microseconds, percent } from '../table';
import type { Program } from './program';
import type { Scenario } from './race';
import { type Figures, type Report, type Row, SAMPLES_FOR_P99 } from './report';

const round = (value: number): number => Number(value.toFixed(3));
const twoDecimals = (value: number): string => value.toFixed(2);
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

export function conditionsLine(scenario: Scenario): string {
  const { rates, loops, workMs, load, durationMs, program } = scenario;
  return [
    `${loops > 1 ? `${loops} loops at ` : ''}${rates.map(round).join(', ')} fps`,
    `${round(durationMs / 1000)} s a row`,
    workMs > 0 ? `${round(workMs)} ms of work a frame` : 'empty frames',
    ...(program ? [describeProgram(program)] : []),
    ...(load > 0 ? [`beside ${load} busy ${load > 1 ? 'processes' : 'process'}`] : []),
  ].join('; ');
}

export function machineLines({ machine, backend }: Setting): string[] {
  return [
    `Machine: ${machine.cpu}, ${machine.cores} cores, ${machine.os} ${machine.arch}, ${machine.runtime}`,
    `Back end: ${backend.backend} (clock ${backend.clock}, timer ${backend.timer}, waker ${backend.waker}, spin ${backend.spin})`,
  ];
}

type Figure = (row: Row) => number | null | undefined;

interface Column {
  heading: string;
  /** Only the page puts the unit in the heading. The terminal has no room, and uses a note. */
  unit?: string;
  cell(row: Row): string;
  /** The row with the lowest cost is marked as the best. Without this, no row is marked. */
  cost?: Figure;
}

const FORMATS = { µs: microseconds, '': percent, ms: twoDecimals, fps: twoDecimals };

/** A column of numbers, in which the lowest is the best. */
function figures(heading: string, unit: keyof typeof FORMATS, of: Figure): Column {
  const format = (value: number): string => (Number.isNaN(value) ? '-' : FORMATS[unit](value));
  return { heading, unit, cost: of, cell: (row) => format(of(row) ?? NaN) };
}

const P99 = figures('P99', 'µs', (row) => row.jitterMs?.p99);
const FRAME_COLUMNS: Column[] = [
  { ...figures('Rate', 'fps', (row) => row.fps), cost: (row) => row.rateError },
  figures('p50', 'µs', (row) => row.jitterMs?.p50),
  figures('p90', 'µs', (row) => row.jitterMs?.p90),
  { ...P99, cell: (row) => P99.cell(row) + (row.jitterMs && tooFew(row) ? '*' : '') },
  figures('Max', 'µs', (row) => row.jitterMs?.max),
  { ...figures('≤50 µs', '', (row) => row.within50us), cost: (row) => -(row.within50us ?? 0) },
  figures('CPU', '', (row) => row.cpuShare),
];
const MESSAGE_COLUMNS: Column[] = [
  figures('Wait', 'ms', (row) => row.otherWork?.waitMs?.mean),
  figures('P99 wait', 'ms', (row) => row.otherWork?.waitMs?.p99),
  { heading: 'Served', cell: ({ otherWork }) => `${otherWork?.served}/${otherWork?.sent}` },
];
const SLICES: Column = {
  heading: 'Slices/s',
  cell: (row) => row.otherWork?.slicesPerSecond.toFixed(0) ?? '-',
};
const BLOCKS: Column = { heading: 'Blocks', cell: (row) => (row.blocks ? 'yes' : 'no') };
const LOOP_DELAY = figures('Loop delay', 'µs', (row) => row.loopDelayP99Ms);

/** The columns that follow the contender's name. */
export function columnsOf({ rows, scenario: { program } }: Figures): Column[] {
  return [
    ...FRAME_COLUMNS,
    ...(program ? MESSAGE_COLUMNS : [BLOCKS]),
    ...(program?.sliceMs ? [SLICES] : []),
    { heading: 'Samples', cell: (row) => String(row.samples) },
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
export function runNotes(report: Report, lengthFlag: string): string[] {
  const { scenario, machine, backend } = report;
  const rows = [...report.rows, ...(report.working?.rows ?? [])];
  // The addon turns cycle counts into time, which it can do on x64 only.
  const countsCycles = backend.backend === 'native' && machine.arch === 'x64';
  const notes = [
    machine.os.startsWith('win32') &&
      !countsCycles &&
      'Windows counts CPU time here in steps of up to 15.625 ms, so CPU may be far too low.',
    rows.some((row) => row.loopDelayP99Ms !== null) &&
      "Loop delay is the event loop's P99 delay in µs, from a round of its own.",
    rows.some((row) => row.otherWork) &&
      "Wait is the mean time in ms from a message's sending to its handler.",
    rows.some(tooFew) &&
      `Too few samples for a P99 (*), which needs ${SAMPLES_FOR_P99}: raise ${lengthFlag}.`,
    scenario.loops > 1 && 'Rows that block cannot run several loops, so are left out.',
  ].filter((note) => note !== false);
  for (const { requested, granted, reason } of rows.flatMap((row) => row.priority ?? [])) {
    const why = reason ? `: ${reason}` : '';
    notes.push(`frame-pacer asked for ${requested} priority and got ${granted}${why}.`);
  }
  return [...new Set(notes)];
}

export function noteLines(report: Report): string[] {
  return [...JITTER_AND_CPU_NOTES, ...runNotes(report, '--duration')];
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
