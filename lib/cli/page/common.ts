// What both pages use. The build bundles each page's script, with Chart.js, into its HTML.

import {
  Chart,
  LinearScale,
  LineElement,
  PointElement,
  ScatterController,
  Tooltip,
  type TooltipItem,
} from 'chart.js';

const probe = document.head.appendChild(document.createElement('meta'));

/** Reads a colour of page.css in the current theme. Only an element can resolve `light-dark()`. */
export function colour(name: string): string {
  probe.style.color = `var(--${name})`;
  return getComputedStyle(probe).color;
}

/** A canvas follows no style sheet, so it is drawn anew at each change of theme. */
export function followTheme(draw: () => void): void {
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', draw);
  draw();
}

Chart.register(ScatterController, LineElement, PointElement, LinearScale, Tooltip);
Chart.defaults.font.size = 13;
Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;

export { Chart };

export const byId = (id: string) => document.getElementById(id) as HTMLElement;
export const readData = <Data>(): Data => JSON.parse(byId('data').textContent);

/** Adds an element. Its text is never read as markup, so a loop's name cannot inject any. */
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
export function startTable(table: HTMLElement, headings: string[]) {
  table.replaceChildren();
  const head = append(append(table, 'thead'), 'tr');
  for (const heading of headings) append(head, 'th', heading);
  const body = append(table, 'tbody');
  return (cells: string[]): HTMLTableRowElement => {
    const row = append(body, 'tr');
    for (const [at, cell] of cells.entries())
      append(row, 'td', cell).dataset.heading = headings[at];
    return row;
  };
}

export function axisOf(text: string) {
  const color = (): string => colour('quiet');
  return {
    title: { display: true, text, color: color as unknown as string },
    ticks: { maxRotation: 0, autoSkipPadding: 16, includeBounds: false, color },
    grid: { color: () => colour('rule') },
  };
}

/** A tooltip is drawn on the canvas, which neither wraps text nor lets it out. */
function tooltipLines({ ctx, width }: Pick<Chart, 'ctx' | 'width'>, text: string): string[] {
  ctx.save();
  ctx.font = `${Chart.defaults.font.size}px ${Chart.defaults.font.family}`;
  const fits = (line: string): boolean => ctx.measureText(line).width < Math.min(420, width - 40);
  const pieces = text.split(/(?<= )/).flatMap((word) => (fits(word) ? [word] : [...word]));
  const lines = [''];
  for (const piece of pieces) lines.push(fits(lines.at(-1) + piece) ? lines.pop() + piece : piece);
  ctx.restore();
  return lines;
}

/** The options of a tooltip that puts the point under the mouse into words. */
export function tooltip<Point>(words: (point: Point, series?: string) => string) {
  const label = ({ chart, dataset, raw }: TooltipItem<'scatter'>): string[] =>
    tooltipLines(chart, words(raw as Point, dataset.label));
  return { displayColors: false, callbacks: { title: () => '', label } };
}
