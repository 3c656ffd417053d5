// The script of the benchmark's HTML report.

import type { ChartDataset, Plugin } from 'chart.js';
import type { PageData } from '../bench/html';
import { type Axis, append, appendRow, byId, Chart, linearAxis, readData } from './common';

type Series = PageData['series'][number];

const COLOURS = [
  '#0b62d6',
  '#00a3a3',
  '#7a52cc',
  '#d9480f',
  '#e09f00',
  '#2f9e44',
  '#495057',
  '#d6336c',
  '#8d6e63',
  '#82b300',
];
/** A logarithmic axis has no zero, and below this the clock's own noise is all there is. */
const FLOOR_US = 0.1;

const data = readData<PageData>();

function logAxis(text: string, label = (value: number): string => String(value)): Axis {
  return {
    type: 'logarithmic',
    title: { display: true, text },
    afterDataLimits(axis) {
      axis.min = 10 ** Math.floor(Math.log10(axis.min));
      axis.max = 10 ** Math.ceil(Math.log10(axis.max) - 0.02);
    },
    afterBuildTicks(axis) {
      axis.ticks = axis.ticks.filter(({ value }) => value.toExponential(3).startsWith('1.000'));
    },
    ticks: { callback: (value) => label(Number(value)) },
  };
}

/** Writes each name beside its point, moved down where it would cover another name or point. */
const pointNames: Plugin<'scatter'> = {
  id: 'pointNames',
  afterDatasetsDraw(chart) {
    const { ctx, chartArea } = chart;
    const points = chart.data.datasets
      .map((dataset, index) => ({ dataset, point: chart.getDatasetMeta(index).data[0] }))
      .flatMap(({ dataset, point }) => (point ? [{ dataset, x: point.x, y: point.y }] : []));
    const taken = points.map(({ x, y }) => ({ left: x - 6, right: x + 6, y }));
    ctx.font = `13px ${Chart.defaults.font.family}`;
    ctx.textBaseline = 'middle';
    for (const { dataset, x, y } of points.sort((a, b) => a.y - b.y)) {
      const { width } = ctx.measureText(dataset.label ?? '');
      const left = x + 10 + width < chartArea.right ? x + 10 : x - 10 - width;
      const box = { left, right: left + width, y };
      const clashes = (other: typeof box): boolean =>
        Math.abs(other.y - box.y) < 14 && other.left < box.right && box.left < other.right;
      while (taken.some(clashes)) box.y += 2;
      taken.push(box);
      ctx.fillStyle = dataset.borderColor as string;
      ctx.fillText(dataset.label ?? '', left, box.y);
    }
  },
};

function draw(
  id: string,
  scales: { x: Axis; y: Axis },
  datasetOf: (series: Series) => ChartDataset<'scatter'>,
  plugins: Plugin<'scatter'>[] = [],
): void {
  const datasets = data.series.map((series, index) => {
    const colour = COLOURS[index % COLOURS.length];
    const borderDash = index < COLOURS.length ? [] : [6, 3];
    return {
      label: series.name,
      borderColor: colour,
      backgroundColor: colour,
      borderDash,
      ...datasetOf(series),
    };
  });
  new Chart(byId(id) as HTMLCanvasElement, {
    type: 'scatter',
    data: { datasets },
    plugins,
    options: {
      scales,
      plugins: { legend: { display: plugins.length === 0, labels: { boxWidth: 12 } } },
    },
  });
}

for (const line of data.heading) append(byId('heading'), 'p', line);
for (const line of data.notes) append(byId('notes'), 'p', line);
for (const [index, cells] of data.table.entries()) {
  appendRow(byId('table'), index === 0 ? 'th' : 'td', cells);
}

draw(
  'cost',
  // On the tail's axis, 2 is the median and 10 is the p90.
  { x: logAxis('CPU, % of one core'), y: logAxis('Jitter, µs: median (dot) to p90') },
  ({ cpuPercent, tail }) => ({
    data: tail
      .filter(({ x }) => x === 2 || x === 10)
      .map(({ y }) => ({ x: Math.max(cpuPercent, 0.01), y: Math.max(y, FLOOR_US) })),
    showLine: true,
    borderWidth: 1,
    borderDash: [],
    pointRadius: [6, 2],
    clip: false,
  }),
  [pointNames],
);
draw(
  'tail',
  {
    x: logAxis('Percentile', (x) => `p${Number((100 - 100 / x).toFixed(1))}`),
    y: logAxis('Jitter, µs'),
  },
  ({ tail }) => ({
    data: tail.map(({ x, y }) => ({ x, y: Math.max(y, FLOOR_US) })),
    showLine: true,
    borderWidth: 2,
    pointRadius: 1,
  }),
);
draw(
  'frames',
  { x: linearAxis('Timed seconds'), y: linearAxis('Frame time, ms') },
  ({ frames }) => ({ data: frames, showLine: true, borderWidth: 1, pointRadius: 0 }),
);
