// The chart of frame times. The zoom plug-in owns the gestures, and this gives it what to draw.

import type { ChartDataset, Plugin, Scale } from 'chart.js';
import zoom from 'chartjs-plugin-zoom';
import { type Point, thin } from '../../thin';
import { axisOf, byId, Chart, colour, followTheme, tooltip } from '../common';
import type { Frame, Miss } from './data';
import { allFrames, data, END, frameById, framesOf, sentenceOf } from './data';
import { KINDS } from './kinds';
import { addressWith, type Selection, select, zoomedTo } from './selection';

/** More loops than this share one line, which shows the band that they lie in. */
const MOST_LINES = 8;
const PIXELS_FOR_A_MARK = 10;
/** Browsers refuse a page that changes its address many times a second. */
const SETTLE_MS = 150;
const GAP = { x: NaN, y: NaN };

/** Each line is drawn unbroken. Up to `shadedTo`, the recording has kept only the worst stalls. */
let shown = { lines: [] as Frame[][], marks: [] as Miss[], shadedTo: 0, ring: [] as Miss[] };
let settling: number | undefined;

const datasets: ChartDataset<'scatter', Point[]>[] = [
  ...Object.values(KINDS).map(({ shape }) => ({
    data: [],
    pointStyle: shape,
    pointRadius: shape === 'star' ? 9 : 4.5,
    pointHoverRadius: 9,
    pointHitRadius: 12,
    borderWidth: 1.5,
    clip: false as const,
  })),
  // The ring around the chosen miss, and then the lines.
  { data: [], pointRadius: 10, pointHoverRadius: 10, borderWidth: 1.5, backgroundColor: '#0000' },
  { data: [], showLine: true, borderWidth: 1, pointRadius: 0, pointHitRadius: 0 },
];

const visiblePart: Plugin<'scatter'> = {
  id: 'visiblePart',
  beforeUpdate({ options, width }) {
    const { min: from, max: to } = (options.scales as { x: { min: number; max: number } }).x;
    const pixel = (to - from) / width;
    const marks = shown.marks.filter(({ x }) => x >= from && x <= to);
    // One frame beyond each edge carries the line out of the chart.
    const visible = (line: Frame[]): Frame[] =>
      line.filter(({ x }, at) => (line[at + 1]?.x ?? x) >= from && (line[at - 1]?.x ?? x) <= to);
    const ofKind = (kind: string): Miss[] => marks.filter((mark) => mark.kind === kind);
    const points = [
      ...Object.keys(KINDS).map((kind) => thin(ofKind(kind), PIXELS_FOR_A_MARK * pixel)),
      shown.ring,
      shown.lines.flatMap((line) => [...thin(visible(line), 3 * pixel), GAP]),
    ];
    const colours = [...Object.values(KINDS).map((kind) => kind.colour), 'ink', 'line'];
    for (const [index, dataset] of datasets.entries()) {
      dataset.data = points[index] ?? [];
      dataset.borderColor = colour(colours[index] as string);
      if (dataset.pointStyle) dataset.backgroundColor = dataset.borderColor;
    }
    const digits = Math.max(1, Math.ceil(2 - Math.log10(to - from)));
    byId('range').textContent = `${from.toFixed(digits)} to ${to.toFixed(digits)} s`;
  },
  beforeDraw({ ctx, chartArea: { left, right, top, height }, scales: { x } }) {
    const edge = Math.min(right, x?.getPixelForValue(shown.shadedTo) ?? left);
    ctx.fillStyle = colour('tint');
    if (edge > left) ctx.fillRect(left, top, edge - left, height);
  },
};

/** In seconds. The address has it too, but a moment later. */
export function visibleRange(): { from: number; to: number; isWhole: boolean } {
  const { min, max } = chart.scales.x as Scale;
  return { from: min, to: max, isWhole: min <= 0 && max >= END };
}

function keepRange(): void {
  clearTimeout(settling);
  settling = window.setTimeout(() => {
    const { isWhole, ...range } = visibleRange();
    const address = addressWith(isWhole ? { from: undefined, to: undefined } : range);
    history.replaceState(null, '', address);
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
    onClick(_, [hit]) {
      const mark = hit && (datasets[hit.datasetIndex]?.data[hit.index] as Miss);
      if (mark) select(zoomedTo(frameById[mark.id] as Miss));
    },
    plugins: {
      // Loops that are late together lie on one point, and their list would outgrow the chart.
      tooltip: { ...tooltip(sentenceOf), filter: (_, index) => index === 0 },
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
followTheme(() => chart.update());

export const moves = {
  'zoom-in': () => chart.zoom({ x: 1.5 }),
  'zoom-out': () => chart.zoom({ x: 0 }),
  earlier: () => chart.pan({ x: chart.chartArea.width / 4 }),
  later: () => chart.pan({ x: -chart.chartArea.width / 4 }),
  whole: () => chart.zoomScale('x', { min: 0, max: END }),
};

function splitAtGaps(frames: Frame[], isGap: (a: Frame, b: Frame) => boolean): Frame[][] {
  const starts = frames.flatMap((b, at) =>
    at === 0 || isGap(frames[at - 1] as Frame, b) ? at : [],
  );
  return starts.map((start, index) => frames.slice(start, starts[index + 1]));
}

export function showChart(chosen: Selection, marks: Miss[], shadedTo: number, miss?: Miss): void {
  const { loop, from = 0, to = END } = chosen;
  const isCrowd = data.loops.length > MOST_LINES;
  const alone = loop ?? (isCrowd ? miss?.loop : undefined);
  const lines =
    isCrowd && alone === undefined
      ? splitAtGaps(allFrames, (a, b) => a.x < shadedTo && b.x - a.x > (2 * b.y) / 1000)
      : (alone === undefined ? [...data.loops.keys()] : [alone]).flatMap((each) =>
          splitAtGaps(framesOf(each), (a, b) => b.count - a.count > data.longestStep),
        );
  shown = { lines, marks, shadedTo, ring: miss ? [miss] : [] };
  chart.tooltip?.setActiveElements([], { x: 0, y: 0 });
  chart.zoomScale('x', { min: from, max: to });
  clearTimeout(settling);
}
