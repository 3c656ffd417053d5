// The script of the benchmark's HTML report.

import type { ChartDataset, Plugin } from 'chart.js';
import type { PageData, RunData } from '../bench/html';
import {
  type Axis,
  append,
  axisOf,
  byId,
  Chart,
  colour,
  followTheme,
  readData,
  startTable,
  tooltipLines,
} from './common';

type Series = RunData['series'][number];

const COLOURS = 'blue teal violet red amber green grey pink brown lime'.split(' ');
/** A logarithmic axis has no zero, and below this the clock's own noise is all there is. */
const FLOOR_US = 0.1;

const data = readData<PageData>();
/** A contender has one colour in every run. The last run is the one with all the contenders. */
const names = [
  ...new Set(
    data.runs
      .map(({ series }) => series.map(({ name }) => name))
      .reverse()
      .flat(),
  ),
];
const colourName = (name = ''): string => COLOURS[names.indexOf(name) % COLOURS.length] as string;
const short = (value: number): number => Number(value.toPrecision(3));

/** The tail's axis is 1 / (1 − quantile), so 2 is the median and 100 is the P99. */
function percentile(x: number): string {
  const rank = Number((100 - 100 / x).toFixed(1));
  return `${rank < 99 ? 'p' : 'P'}${rank}`;
}

function logAxis(text: string, label = (value: number): string => String(value)): Axis {
  const plain = axisOf(text);
  return {
    ...plain,
    type: 'logarithmic',
    afterDataLimits(axis) {
      axis.min = 10 ** Math.floor(Math.log10(axis.min));
      axis.max = 10 ** Math.ceil(Math.log10(axis.max) - 0.02);
    },
    afterBuildTicks(axis) {
      axis.ticks = axis.ticks.filter(({ value }) => value.toExponential(3).startsWith('1.000'));
    },
    ticks: { ...plain.ticks, callback: (value) => label(Number(value)) },
  };
}

/** Writes each name beside its point, moved down where it would cover another name or point. */
const pointNames: Plugin<'scatter'> = {
  id: 'pointNames',
  afterDatasetsDraw(chart) {
    const { ctx, chartArea } = chart;
    const points = chart.data.datasets.flatMap(({ label: name = '' }, index) => {
      const point = chart.isDatasetVisible(index) && chart.getDatasetMeta(index).data[0];
      return point ? [{ name, x: point.x, y: point.y }] : [];
    });
    const taken = points.map(({ x, y }) => ({ left: x - 6, right: x + 6, y }));
    ctx.save();
    ctx.font = `13px ${Chart.defaults.font.family}`;
    ctx.textBaseline = 'middle';
    for (const { name, x, y } of points.sort((a, b) => a.y - b.y)) {
      const { width } = ctx.measureText(name);
      const left =
        x + 10 + width < chartArea.right ? x + 10 : Math.max(chartArea.left, x - 10 - width);
      const box = { left, right: left + width, y };
      const clashes = (other: typeof box): boolean =>
        Math.abs(other.y - box.y) < 14 && other.left < box.right && box.left < other.right;
      while (taken.some(clashes)) box.y += 2;
      taken.push(box);
      ctx.fillStyle = colour(colourName(name));
      ctx.fillText(name, left, box.y);
    }
    ctx.restore();
  },
};

const boxes: HTMLInputElement[] = [];

/** Check boxes, which the keyboard can reach. All those of one contender act together. */
function addLegend(legend: HTMLElement, run: RunData): void {
  for (const { name } of run.series) {
    const label = append(legend, 'label');
    const box = Object.assign(append(label, 'input'), {
      type: 'checkbox',
      checked: true,
      value: name,
    });
    box.style.accentColor = `var(--${colourName(name)})`;
    label.append(name);
    boxes.push(box);
    box.addEventListener('change', () => {
      for (const other of boxes) if (other.value === name) other.checked = box.checked;
      paint();
    });
  }
}

function draw<Drawn extends Series['frames'][number]>(
  run: RunData,
  [title, advice]: [string, string],
  scales: { x: Axis; y: Axis },
  datasetOf: (series: Series) => ChartDataset<'scatter', Drawn[]>,
  words: (point: Drawn) => string,
  plugins: Plugin<'scatter'>[] = [],
): Chart<'scatter', Drawn[]> {
  const section = byId('charts');
  append(section, 'h2', `${run.title}: ${title}`);
  append(section, 'p', advice);
  addLegend(append(section, 'div', '', 'controls'), run);
  const canvas = append(append(section, 'div', '', 'chart'), 'canvas');
  canvas.setAttribute('role', 'img');
  canvas.setAttribute('aria-label', `${run.title}: ${title}`);
  const datasets = run.series.map((series) => ({
    label: series.name,
    showLine: true,
    borderDash: names.indexOf(series.name) < COLOURS.length ? [] : [6, 3],
    ...datasetOf(series),
  }));
  return new Chart<'scatter', Drawn[]>(canvas, {
    type: 'scatter',
    data: { datasets },
    plugins,
    options: {
      scales,
      interaction: { mode: 'nearest', intersect: false },
      plugins: {
        tooltip: {
          callbacks: {
            title: () => '',
            label: ({ chart, dataset, raw }) =>
              tooltipLines(chart, `${dataset.label}: ${words(raw as Drawn)}`),
          },
        },
      },
    },
  });
}

for (const line of data.machine) append(byId('machine'), 'p', line);
for (const line of data.notes) append(byId('notes'), 'p', line);
for (const [index, { title, conclusion, conditions, table, best }] of data.runs.entries()) {
  const section = byId('summaries');
  append(section, 'h2', title);
  append(section, 'p', conclusion, 'lead');
  append(section, 'p', conditions);
  append(section, 'table').id = `table-${index}`;
  const [headings = [], ...rows] = table;
  const addRow = startTable(`table-${index}`, headings);
  for (const cells of rows) {
    const row = addRow(cells);
    for (const [at, cell] of cells.entries())
      row.cells[at]?.classList.toggle('best', cell === best[at]);
  }
}

const tailPoints = ({ tail }: Series) =>
  tail.map(({ x, y }) => ({
    x,
    y: Math.max(y, FLOOR_US),
    jitter: `${percentile(x)} jitter ${short(y)} µs`,
  }));

const charts = data.runs.flatMap((run) => [
  draw(
    run,
    ['jitter against CPU', 'Lower left is better. Both axes are logarithmic.'],
    { x: logAxis('CPU, % of one core'), y: logAxis('Jitter, µs: median (dot) to p90') },
    (series) => ({
      data: tailPoints(series)
        .filter(({ x }) => x === 2 || x === 10)
        .map((point) => ({ ...point, x: Math.max(series.cpuPercent, 0.01) })),
      borderWidth: 1,
      borderDash: [],
      pointRadius: [6, 2],
      clip: false,
    }),
    ({ x, jitter }) => `${jitter}, for ${short(x)}% of a core`,
    [pointNames],
  ),
  draw(
    run,
    ['the tail, by percentile', 'Lower is better.'],
    { x: logAxis('Percentile', percentile), y: logAxis('Jitter, µs') },
    (series) => ({ data: tailPoints(series), borderWidth: 2, pointRadius: 1 }),
    ({ jitter }) => jitter,
  ),
  draw(
    run,
    ['frame time over time', "Each contender's rounds, end to end. A flat line is best."],
    { x: axisOf('Timed seconds'), y: axisOf('Frame time, ms') },
    ({ frames }) => ({ data: frames, borderWidth: 1, pointRadius: 0 }),
    ({ x, y }) => `a frame of ${y.toFixed(3)} ms, at ${x.toFixed(2)} s`,
  ),
]);

function paint(): void {
  for (const chart of charts) {
    for (const [index, dataset] of chart.data.datasets.entries()) {
      dataset.borderColor = dataset.backgroundColor = colour(colourName(dataset.label));
      chart.setDatasetVisibility(
        index,
        boxes.some(({ value, checked }) => checked && value === dataset.label),
      );
    }
    chart.update();
  }
}

followTheme(charts, paint);
