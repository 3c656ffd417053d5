// What both pages use. The build bundles each page's script, with Chart.js, into its HTML.

import {
  Chart,
  type ChartOptions,
  Legend,
  LinearScale,
  LineElement,
  LogarithmicScale,
  PointElement,
  ScatterController,
  Tooltip,
} from 'chart.js';

export type Axis = NonNullable<ChartOptions<'scatter'>['scales']>[string];

Chart.register(
  ScatterController,
  LineElement,
  PointElement,
  LinearScale,
  LogarithmicScale,
  Legend,
  Tooltip,
);
Chart.defaults.font.size = 13;
Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;

export { Chart };

export function byId(id: string): HTMLElement {
  return document.getElementById(id) as HTMLElement;
}

export function readData<Data>(): Data {
  return JSON.parse(byId('data').textContent ?? '');
}

/** The text stays text, whatever markup it looks like. */
export function append(parent: HTMLElement, tag: string, text = ''): HTMLElement {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text }));
}

export function appendRow(table: HTMLElement, cellTag: 'th' | 'td', cells: string[]): HTMLElement {
  const row = append(table, 'tr');
  for (const cell of cells) append(row, cellTag, cell);
  return row;
}

export function linearAxis(text: string): Axis {
  return { type: 'linear', title: { display: true, text } };
}
