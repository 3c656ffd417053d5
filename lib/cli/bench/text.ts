import { formatTable, microseconds, percent } from '../table';
import type { Scenario } from './race';
import { type Report, type Row, SAMPLES_FOR_P99 } from './report';

const round = (value: number): number => Number(value.toFixed(3));
const orDash = (value: number | null | undefined, format: (value: number) => string): string =>
  value === null || value === undefined ? '-' : format(value);
const tooFew = (row: Row): boolean => row.samples < SAMPLES_FOR_P99;

export function conditionsLine({ rates, loops, workMs, load, durationMs }: Scenario): string {
  return [
    `${loops > 1 ? `${loops} loops at ` : ''}${rates.map(round).join(', ')} fps`,
    `${round(durationMs / 1000)} s a row`,
    workMs > 0 ? `${round(workMs)} ms of work a frame` : 'empty frames',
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

export function tableCells({ rows }: Report): string[][] {
  const withDelay = rows.some((row) => row.loopDelayP99Ms !== null);
  const heads = ['', 'Rate', 'p50', 'p90', 'P99', 'Max', '≤50 µs', 'CPU', 'Blocks', 'Samples'];
  return [
    withDelay ? [...heads, 'Loop delay'] : heads,
    ...rows.map((row) => [
      row.name,
      orDash(row.fps, (fps) => fps.toFixed(2)),
      orDash(row.jitterMs?.p50, microseconds),
      orDash(row.jitterMs?.p90, microseconds),
      orDash(row.jitterMs?.p99, (ms) => `${microseconds(ms)}${tooFew(row) ? '*' : ''}`),
      orDash(row.jitterMs?.max, microseconds),
      orDash(row.within50us, percent),
      percent(row.cpuShare),
      row.blocks ? 'yes' : 'no',
      String(row.samples),
      ...(withDelay ? [orDash(row.loopDelayP99Ms, microseconds)] : []),
    ]),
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
  return [...JITTER_AND_CPU_NOTES, ...runNotes(report, '--duration')];
}

export function formatReport(report: Report): string {
  const table = formatTable(tableCells(report));
  return [...headingLines(report), '', table, '', ...noteLines(report)].join('\n');
}
