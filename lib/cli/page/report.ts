// The script of the benchmark's HTML report.

import { type ChartDataset, type ChartOptions, LogarithmicScale } from 'chart.js';
import type { PageData } from '../bench/html';
import {
  append,
  axisOf,
  byId,
  Chart,
  colour,
  followTheme,
  readData,
  startTable,
  tooltip,
} from './common';

type Axis = NonNullable<ChartOptions<'scatter'>['scales']>[string];
type RunData = PageData['runs'][number];
type Series = RunData['series'][number];

const COLOURS = 'blue teal violet red amber green grey pink brown lime'.split(' ');
/** A logarithmic axis has no zero, and below this the clock's own noise is all there is. */
const FLOOR_US = 0.1;

Chart.register(LogarithmicScale);

const data = readData<PageData>();
const nameOf = ({ name }: Series): string => name;
/** A contender has one colour in every run. The last run is the one with all the contenders. */
const names = [...new Set(data.runs.toReversed().flatMap(({ series }) => series.map(nameOf)))];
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

const hidden = new Set<string | undefined>();

/** Check boxes, which the keyboard can reach. All those of one contender act together. */
function addLegend(legend: HTMLElement, run: RunData): void {
  for (const { name } of run.series) {
    const box = append(append(legend, 'label'), 'input');
    Object.assign(box, { type: 'checkbox', value: name });
    box.style.accentColor = `var(--${colourName(name)})`;
    box.after(name);
    box.onchange = () => {
      hidden[box.checked ? 'delete' : 'add'](name);
      paint();
    };
  }
}

function draw<Drawn extends Series['frames'][number]>(
  run: RunData,
  [title, advice]: [string, string],
  scales: { x: Axis; y: Axis },
  datasetOf: (series: Series) => ChartDataset<'scatter', Drawn[]>,
  words: (point: Drawn) => string,
): Chart<'scatter', Drawn[]> {
  const section = byId('charts');
  append(section, 'h2', `${run.title}: ${title}`);
  append(section, 'p', advice);
  addLegend(append(section, 'div', '', 'controls'), run);
  const canvas = append(append(section, 'div', '', 'chart'), 'canvas');
  Object.assign(canvas, { role: 'img', ariaLabel: `${run.title}: ${title}` });
  const datasets = run.series.map((series) => ({
    label: series.name,
    showLine: true,
    borderDash: names.indexOf(series.name) < COLOURS.length ? [] : [6, 3],
    ...datasetOf(series),
  }));
  return new Chart<'scatter', Drawn[]>(canvas, {
    type: 'scatter',
    data: { datasets },
    options: {
      scales,
      interaction: { mode: 'nearest', intersect: false },
      plugins: { tooltip: tooltip((point: Drawn, name) => `${name}: ${words(point)}`) },
    },
  });
}

for (const line of data.machine) append(byId('machine'), 'p', line);
for (const line of data.notes) append(byId('notes'), 'p', line);
for (const { title, conclusion, conditions, headings, rows, best } of data.runs) {
  const section = byId('summaries');
  append(section, 'h2', title);
  append(section, 'p', conclusion, 'lead');
  append(section, 'p', conditions);
  const addRow = startTable(append(section, 'table'), headings);
  for (const cells of rows) {
    for (const [at, cell] of [...addRow(cells).cells].entries())
      cell.classList.toggle('best', cells[at] === best[at]);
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
  for (const box of document.querySelectorAll('input')) box.checked = !hidden.has(box.value);
  for (const chart of charts) {
    for (const dataset of chart.data.datasets) {
      dataset.borderColor = dataset.backgroundColor = colour(colourName(dataset.label));
      dataset.hidden = hidden.has(dataset.label);
    }
    chart.update();
  }
}

followTheme(paint);
