// The manual's chart: a row for each way to pace a loop, and a column of bars for each figure.
// Every label has a cell of its own, so none can cover another, whatever the figures are.

import type { Report, Row } from '../../lib/cli/bench/report';
import { microseconds, percent } from '../../lib/cli/table';

const OURS = { async: 'frame-pacer', blocking: 'frame-pacer, waitSync()' };

/** Each group's contenders, by id, with their labels. */
const GROUPS = {
  'Leaves the event loop free': {
    async: OURS.async,
    'set-interval': 'setInterval',
    'set-timeout': 'setTimeout, drift-corrected',
    nanotimer: 'nanotimer',
  },
  'Blocks the thread': {
    blocking: OURS.blocking,
    'atomics-wait': 'Atomics.wait',
    'pure-spin': 'A pure spin',
  },
};

const inMicroseconds = (ms: number): string => `${microseconds(ms)} µs`;

const COLUMNS = [
  { title: 'Median jitter', read: (row: Row) => row.jitterMs?.p50 ?? 0, format: inMicroseconds },
  { title: 'P99 jitter', read: (row: Row) => row.jitterMs?.p99 ?? 0, format: inMicroseconds },
  { title: 'CPU, of one core', read: (row: Row) => row.cpuShare, format: percent },
];

const MARGIN = 20;
const NAME_WIDTH = 210;
const COLUMN_WIDTH = 215;
/** The rest of a column is for the figure after the longest bar. */
const BAR_WIDTH = 130;
const BAR_HEIGHT = 16;
const ROW_HEIGHT = 26;
const WIDTH = 2 * MARGIN + NAME_WIDTH + COLUMNS.length * COLUMN_WIDTH;

const STYLES = {
  title: 'font-size="18" font-weight="bold"',
  heading: 'font-weight="bold"',
  note: 'font-size="12" fill="#59636e"',
  ours: 'font-weight="bold" fill="#0b62d6"',
  rival: '',
};

const columnX = (column: number): number => MARGIN + NAME_WIDTH + column * COLUMN_WIDTH;

function text(x: number, y: number, style: keyof typeof STYLES, words: string): string {
  const escaped = words.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  return `<text x="${x}" y="${y}" ${STYLES[style]}>${escaped}</text>`;
}

function drawRow(y: number, label: string, row: Row, shown: Row[]): string[] {
  const style = row.id in OURS ? 'ours' : 'rival';
  const fill = style === 'ours' ? '#0b62d6' : '#aab3bd';
  const cells = COLUMNS.flatMap(({ read, format }, column) => {
    const share = read(row) / Math.max(...shown.map(read));
    // The shortest bar still shows where the column begins.
    const width = Math.round(BAR_WIDTH * share) || 1;
    const x = columnX(column);
    return [
      `<rect x="${x}" y="${y - 13}" width="${width}" height="${BAR_HEIGHT}" fill="${fill}"/>`,
      text(x + width + 6, y, style, format(read(row))),
    ];
  });
  return [text(MARGIN, y, style, label), ...cells];
}

export function drawChart({ rows, scenario, machine }: Report): string {
  const rowOf = (id: string): Row => {
    const row = rows.find((candidate) => candidate.id === id);
    if (!row?.jitterMs) throw new Error(`The results have no figures for the contender "${id}"`);
    return row;
  };
  const shown = Object.values(GROUPS).flatMap(Object.keys).map(rowOf);

  const parts = [
    text(MARGIN, 34, 'title', `Pacing a loop at ${scenario.rates[0]} Hz: shorter is better`),
    ...COLUMNS.map(({ title }, column) => text(columnX(column), 68, 'heading', title)),
  ];
  let y = 78;
  for (const [heading, labels] of Object.entries(GROUPS)) {
    parts.push(`<path d="M${MARGIN} ${y}H${WIDTH - MARGIN}" stroke="#d1d9e0"/>`);
    y += 20;
    parts.push(text(MARGIN, y, 'note', heading));
    for (const [id, label] of Object.entries(labels)) {
      y += ROW_HEIGHT;
      parts.push(...drawRow(y, label, rowOf(id), shown));
    }
    y += 16;
  }
  const { cpu, cores, runtime, os } = machine;
  const where = `${cpu}, ${cores} cores, ${os.split(' ')[0]}, ${runtime}`;
  const samples = Math.min(...shown.map((row) => row.samples));
  const method = `Jitter is |interval − period| in the callback, over at least ${samples} frames.`;
  parts.push(
    text(MARGIN, y + 18, 'note', `${method} Each column has its own scale.`),
    text(MARGIN, y + 35, 'note', where),
  );

  const height = y + 50;
  const size = `width="${WIDTH}" height="${height}"`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" ${size} viewBox="0 0 ${WIDTH} ${height}" font-family="Helvetica, Arial, sans-serif" font-size="14" fill="#1f2328">`,
    '<title>Jitter and CPU of frame-pacer and of other ways to pace a loop</title>',
    // Its own background keeps it legible on a dark page.
    `<rect ${size} rx="6" fill="#fff"/>`,
    ...parts,
    '</svg>\n',
  ].join('\n');
}
