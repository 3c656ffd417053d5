// The script of a recording's page.

import type { ChartDataset, Point } from 'chart.js';
import type { RecordingPageData } from '../../trace/formats/page-data';
import { append, appendRow, byId, Chart, linearAxis, readData } from './common';

type Loop = RecordingPageData['loops'][number];

/** Each has a shape too, for readers who cannot tell the colours apart. */
const KINDS = {
  work: { name: 'Own work', colour: '#d9480f', shape: 'circle' },
  loop: { name: 'Another loop', colour: '#e09f00', shape: 'rect' },
  gc: { name: 'Garbage collection', colour: '#2f9e44', shape: 'triangle' },
  code: { name: 'Other code', colour: '#7a52cc', shape: 'rectRot' },
  os: { name: 'The OS', colour: '#0b62d6', shape: 'rectRounded' },
} as const;
const LINE_COLOUR = '#8792a2';

const data = readData<RecordingPageData>();
const loops = data.loops.sort((a, b) => b.missCount - a.missCount);
const shown = byId('shown') as HTMLSelectElement;

function datasetsOf(some: Loop[]): ChartDataset<'scatter'>[] {
  const marks = Object.entries(KINDS).map(([kind, { name, colour, shape }]) => {
    const count = some.reduce((sum, loop) => sum + loop.missesByKind[kind as 'os'], 0);
    return {
      label: `${name} (${count})`,
      data: some.flatMap(({ cells: [label], misses }) =>
        misses.filter((miss) => miss.kind === kind).map((miss) => ({ ...miss, label })),
      ),
      backgroundColor: colour,
      borderWidth: 0,
      pointStyle: shape,
      pointRadius: some.length > 10 ? 3.5 : 5,
      clip: false as const,
    };
  });
  // All the loops are one dataset, with a gap after each, because thousands of datasets draw slowly.
  const gap = { x: NaN, y: NaN };
  const line = {
    label: 'Frame time',
    data: some.flatMap(({ points }) => [...points.map(([x, y]) => ({ x, y })), gap]),
    showLine: true,
    borderColor: LINE_COLOUR,
    borderWidth: 1,
    pointStyle: 'line' as const,
    pointRadius: 0,
    pointHitRadius: 0,
    pointHoverRadius: 0,
  };
  return [...marks.filter((mark) => mark.data.length > 0), line];
}

const chart = new Chart(byId('frames') as HTMLCanvasElement, {
  type: 'scatter',
  data: { datasets: datasetsOf(loops) },
  options: {
    scales: {
      x: { ...linearAxis('Seconds'), bounds: 'data' },
      y: { ...linearAxis('Frame time, ms'), min: 0 },
    },
    interaction: { mode: 'nearest', intersect: true },
    plugins: {
      legend: { labels: { usePointStyle: true, boxHeight: 8 } },
      tooltip: {
        callbacks: {
          label({ raw }) {
            const { label, text } = raw as Point & { label?: string; text?: string };
            return text ? `${label}, ${text}` : '';
          },
        },
      },
    },
  },
});

function show(value: string): void {
  shown.value = value;
  chart.data.datasets = datasetsOf(value === 'all' ? loops : [loops[Number(value)] as Loop]);
  chart.update();
}

byId('heading').textContent = data.heading;
for (const note of data.notes) append(byId('notes'), 'p', note);

shown.hidden = loops.length < 2;
shown.add(new Option(`All ${loops.length} loops`, 'all'));
shown.addEventListener('change', () => show(shown.value));

appendRow(byId('loops'), 'th', data.loopHeadings);
for (const [index, { cells }] of loops.entries()) {
  shown.add(new Option(cells[0], String(index)));
  appendRow(byId('loops'), 'td', cells).addEventListener('click', () => {
    show(String(index));
    byId('heading').scrollIntoView();
  });
}

byId('worst').hidden = data.incidents.length === 0;
appendRow(byId('incidents'), 'th', ['Loop', 'At', 'Frame', 'Lateness', 'Why']);
for (const { kind, seconds, cells } of data.incidents) {
  const [label = '', ...rest] = cells;
  const row = appendRow(byId('incidents'), 'td', [label, `${seconds.toFixed(2)} s`, ...rest]);
  const dot = Object.assign(document.createElement('span'), { className: 'dot' });
  dot.style.background = KINDS[kind].colour;
  row.lastElementChild?.prepend(dot);
}
