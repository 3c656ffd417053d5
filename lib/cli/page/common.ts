// What both pages use. The build bundles each page's script, with Chart.js, into its HTML.

import {
  Chart,
  type ChartOptions,
  LinearScale,
  LineElement,
  LogarithmicScale,
  PointElement,
  ScatterController,
  Tooltip,
} from 'chart.js';

export type Axis = NonNullable<ChartOptions<'scatter'>['scales']>[string];

const style = getComputedStyle(document.documentElement);

/** One of page.css's colours, in the theme of the moment. */
export function colour(name: string): string {
  return style.getPropertyValue(`--${name}`);
}

/** Colours the charts now and at each change of theme, because a canvas follows no style sheet. */
export function followTheme(charts: Pick<Chart<'scatter'>, 'options'>[], draw: () => void): void {
  const follow = (): void => {
    for (const axis of charts.flatMap(({ options }) => [options.scales?.x, options.scales?.y])) {
      if (!axis?.title || !axis.ticks || !axis.grid) continue;
      axis.title.color = axis.ticks.color = colour('quiet');
      axis.grid.color = colour('rule');
    }
    draw();
  };
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', follow);
  follow();
}

Chart.register(
  ScatterController,
  LineElement,
  PointElement,
  LinearScale,
  LogarithmicScale,
  Tooltip,
);
Chart.defaults.font.size = 13;
Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.plugins.tooltip.displayColors = false;

export { Chart };

export function byId(id: string): HTMLElement {
  return document.getElementById(id) as HTMLElement;
}

export function readData<Data>(): Data {
  return JSON.parse(byId('data').textContent ?? '');
}

/** The text stays text, whatever markup it looks like. */
export function append<Tag extends keyof HTMLElementTagNameMap>(
  parent: HTMLElement,
  tag: Tag,
  text = '',
  className = '',
): HTMLElementTagNameMap[Tag] {
  const child = Object.assign(document.createElement(tag), { textContent: text });
  if (className) child.className = className;
  return parent.appendChild(child);
}

/** Empties a table, and returns what adds a row. In a narrow window, each cell shows its heading. */
export function startTable(
  id: string,
  headings: string[],
): (cells: string[]) => HTMLTableRowElement {
  byId(id).replaceChildren();
  const head = append(append(byId(id), 'thead'), 'tr');
  for (const heading of headings) append(head, 'th', heading);
  const body = append(byId(id), 'tbody');
  return (cells) => {
    const row = append(body, 'tr');
    for (const [at, cell] of cells.entries())
      append(row, 'td', cell).dataset.heading = headings[at];
    return row;
  };
}

export function axisOf(text: string) {
  return {
    title: { display: true, text },
    ticks: { maxRotation: 0, autoSkipPadding: 16, includeBounds: false },
  };
}

/** A tooltip is drawn on the canvas, which neither wraps text nor lets it out. */
export function tooltipLines({ ctx, width }: Pick<Chart, 'ctx' | 'width'>, text: string): string[] {
  ctx.save();
  ctx.font = `${Chart.defaults.font.size}px ${Chart.defaults.font.family}`;
  const fits = (line: string): boolean => ctx.measureText(line).width < Math.min(420, width - 40);
  const pieces = text.split(/(?<= )/).flatMap((word) => (fits(word) ? [word] : [...word]));
  const lines = [''];
  for (const piece of pieces) lines.push(fits(lines.at(-1) + piece) ? lines.pop() + piece : piece);
  ctx.restore();
  return lines;
}
