// The chart of frame times. The zoom plug-in owns the gestures, and this gives it what to draw.

import type { ChartDataset, Plugin, Point, Scale } from 'chart.js';
import zoom from 'chartjs-plugin-zoom';
import { axisOf, byId, Chart, colour, followTheme, tooltipLines } from '../common';
import { data, type Frame, framesOf, isMiss, kindOf, type Miss, sentenceOf } from './data';
import { KINDS } from './kinds';
import { addressWith, type Selection, select, zoomedTo } from './selection';
import { thinLine, thinMarks } from './thin';

/** More loops than this share one line, which shows the band that they lie in. */
const MOST_LINES = 8;
const PIXELS_FOR_A_MARK = 6;
/** Browsers refuse a page that changes its address many times a second. */
const SETTLE_MS = 150;
const END = Math.max(data.durationMs / 1000, 0.001);

let lines: Frame[][] = [];
let marks: Miss[][] = [];
let chosen: Miss | undefined;
let isGap: (a: Frame, b: Frame) => boolean;
let settling: number | undefined;

const datasets: ChartDataset<'scatter', Point[]>[] = [
  ...Object.values(KINDS).map(({ shape }) => ({
    data: [],
    pointStyle: shape,
    pointRadius: 4.5,
    pointHoverRadius: 7,
    pointHitRadius: 8,
    borderWidth: shape === 'crossRot' ? 2 : 0,
    hoverBorderWidth: 2,
    clip: false as const,
  })),
  {
    data: [],
    showLine: true,
    borderWidth: 1,
    pointRadius: 0,
    pointHitRadius: 0,
    pointHoverRadius: 0,
  },
];

const visiblePart: Plugin<'scatter'> = {
  id: 'visiblePart',
  beforeUpdate({ options, width }) {
    const { min: from, max: to } = (options.scales as { x: { min: number; max: number } }).x;
    const lineView = { from, to, columns: width / 2 / Math.sqrt(lines.length) };
    const points = [
      ...marks.map((misses) => thinMarks(misses, { from, to, columns: width / PIXELS_FOR_A_MARK })),
      lines.flatMap((frames) => [...thinLine(frames, lineView, isGap), { x: NaN, y: NaN }]),
    ];
    const colours = [...Object.values(KINDS).map((kind) => colour(kind.colour)), colour('line')];
    for (const [index, dataset] of datasets.entries()) {
      dataset.data = points[index] ?? [];
      dataset.backgroundColor = dataset.borderColor = colours[index];
    }
    const digits = Math.max(1, Math.ceil(2 - Math.log10(to - from)));
    byId('range').textContent = `${from.toFixed(digits)} to ${to.toFixed(digits)} s`;
  },
  beforeDraw({ ctx, chartArea: { left, right, top, height }, scales: { x } }) {
    const edge = Math.min(right, x?.getPixelForValue(data.keptFromMs / 1000) ?? left);
    if (edge <= left) return;
    ctx.fillStyle = colour('tint');
    ctx.fillRect(left, top, edge - left, height);
  },
  afterDatasetsDraw({ ctx, scales: { x, y } }) {
    if (!chosen || !x || !y || chosen.x < x.min || chosen.x > x.max) return;
    ctx.save();
    ctx.strokeStyle = colour('ink');
    ctx.lineWidth = 1.5;
    ctx.beginPath();
    ctx.arc(x.getPixelForValue(chosen.x), y.getPixelForValue(chosen.y), 10, 0, 2 * Math.PI);
    ctx.stroke();
    ctx.restore();
  },
};

export function visibleRange(): { min: number; max: number } {
  return chart.scales.x as Scale;
}

function keepRange(): void {
  clearTimeout(settling);
  settling = window.setTimeout(() => {
    const { min, max } = visibleRange();
    const range =
      min <= 0 && max >= END ? { from: undefined, to: undefined } : { from: min, to: max };
    history.replaceState(null, '', addressWith(range));
  }, SETTLE_MS);
}

const chart = new Chart<'scatter', Point[]>(byId('frames') as HTMLCanvasElement, {
  type: 'scatter',
  data: { datasets },
  plugins: [zoom, visiblePart],
  options: {
    parsing: false,
    scales: {
      x: { ...axisOf('Seconds'), min: 0, max: END },
      y: { ...axisOf('Frame time, ms'), min: 0, grace: '5%' },
    },
    interaction: { mode: 'nearest', intersect: true },
    onClick({ x, y }) {
      const distance = ({ x: atX, y: atY }: Point): number =>
        Math.hypot(Number(atX) - Number(x), Number(atY) - Number(y));
      const [nearest] = marks
        .flatMap((_, index) =>
          chart.getDatasetMeta(index).data.map((point, at) => ({
            away: distance(point),
            miss: datasets[index]?.data[at] as Miss,
          })),
        )
        .sort((a, b) => a.away - b.away);
      if (nearest && nearest.away < 20) select(zoomedTo(nearest.miss));
    },
    plugins: {
      tooltip: {
        // Loops that are late together lie on one point, and their list would outgrow the chart.
        filter: (item, _, items) => item === items.find(({ raw }) => isMiss(raw as Frame)),
        callbacks: {
          title: () => '',
          label: ({ chart, raw }) => tooltipLines(chart, sentenceOf(raw as Miss)),
        },
      },
      zoom: {
        limits: { x: { min: 0, max: END, minRange: 0.001 } },
        pan: { enabled: true, mode: 'x', modifierKey: 'shift', onPan: keepRange },
        zoom: {
          mode: 'x',
          drag: { enabled: true, threshold: 5, backgroundColor: '#8792a244' },
          pinch: { enabled: true },
          wheel: { enabled: true, modifierKey: 'ctrl', speed: 0.2 },
          onZoom: keepRange,
        },
      },
    },
  },
});
followTheme([chart], () => chart.update());

export const moves = {
  'zoom-in': () => chart.zoom({ x: 1.5 }),
  'zoom-out': () => chart.zoom({ x: 0 }),
  earlier: () => chart.pan({ x: chart.chartArea.width / 4 }),
  later: () => chart.pan({ x: -chart.chartArea.width / 4 }),
  whole: () => chart.zoomScale('x', { min: 0, max: END }),
};

export function showChart(
  { loop, from = 0, to = END }: Selection,
  misses: Miss[],
  miss: Miss | undefined,
): void {
  const alone = loop ?? (data.loops.length > MOST_LINES ? miss?.loop : undefined);
  const shared = alone === undefined && data.loops.length > MOST_LINES;
  lines =
    shared || alone !== undefined ? [framesOf(alone)] : data.loops.map((_, at) => framesOf(at));
  isGap = shared
    ? (a, b) => a.x < data.keptFromMs / 1000 && b.x - a.x > (2 * b.y) / 1000
    : (a, b) => b.count - a.count > data.longestStep;
  marks = Object.keys(KINDS).map((kind) => misses.filter((one) => kindOf(one) === kind));
  chosen = miss;
  chart.tooltip?.setActiveElements([], { x: 0, y: 0 });
  chart.zoomScale('x', { min: from, max: to });
  clearTimeout(settling);
}
