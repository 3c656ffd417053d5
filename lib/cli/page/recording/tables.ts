// The page's lists. A row's first cell is a link, which changes the selection.

import type { PageCulprit } from '../../../trace/formats/page-data';
import { append, byId, startTable } from '../common';
import {
  data,
  framesAround,
  isMiss,
  kindOf,
  labelOf,
  type Miss,
  nameOf,
  reasonOf,
  type Stall,
  sentenceOf,
} from './data';
import { adviceFor, prependMark } from './kinds';
import { addressWith, narrowedTo, type Selection, select, zoomedTo } from './selection';

const FRAMES_ON_EACH_SIDE = 5;

const inMs = (ms: number): string => `${ms.toFixed(1)} ms`;
const inSeconds = (seconds: number): string => `${seconds.toFixed(3)} s`;

/** The change is worked out on a click, because the chart's range may have moved since. */
function linkRow(
  row: HTMLTableRowElement,
  isChosen: boolean,
  change: () => Selection,
): HTMLElement {
  const cell = row.cells[0] as HTMLElement;
  const text = cell.textContent ?? '';
  cell.replaceChildren();
  append(cell, 'a', text).href = addressWith(change());
  row.className = 'choice';
  row.ariaCurrent = String(isChosen);
  row.addEventListener('click', (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    // Dragging over a name, to copy it, also ends in a click.
    if (event.target instanceof HTMLAnchorElement || getSelection()?.isCollapsed) select(change());
  });
  return cell;
}

/** Where each table was left, so that Back finds the row that was clicked. */
const lastPages = new Map<string, { page: number; items: number }>();

/** Shows a table a page at a time, beginning with the page that has the item at `chosen`. */
function showPages<Item>(
  id: string,
  {
    items,
    size,
    chosen,
    headings,
  }: { items: Item[]; size: number; chosen: number; headings: string[] },
  draw: (item: Item, addRow: ReturnType<typeof startTable>, onPage: Item[]) => void,
): void {
  const bar = byId(`${id}-pages`);
  const pages = Math.ceil(items.length / size);
  const last = lastPages.get(id);
  const before = last?.items === items.length ? last.page : 0;
  let page = chosen < 0 ? before : Math.floor(chosen / size);
  bar.replaceChildren();
  bar.hidden = pages < 2;
  byId(`${id}-section`).hidden = pages === 0;
  const turnTo = (wanted: number): void => {
    page = Math.max(0, Math.min(pages - 1, wanted));
    lastPages.set(id, { page, items: items.length });
    const onPage = items.slice(page * size, (page + 1) * size);
    const addRow = startTable(id, headings);
    for (const item of onPage) draw(item, addRow, onPage);
    slider.value = String(page);
    place.value = `${page * size + 1} to ${page * size + onPage.length} of ${items.length}`;
  };
  append(bar, 'button', 'Previous').addEventListener('click', () => turnTo(page - 1));
  append(bar, 'button', 'Next').addEventListener('click', () => turnTo(page + 1));
  const slider = Object.assign(append(bar, 'input'), {
    type: 'range',
    max: pages - 1,
    ariaLabel: 'Page',
    hidden: pages < 5,
  });
  slider.addEventListener('input', () => turnTo(Number(slider.value)));
  const place = append(bar, 'output');
  turnTo(page);
}

export function showCulprits(items: [number, PageCulprit][], { culprit: wanted }: Selection): void {
  const chosen = items.findIndex(([index]) => index === wanted);
  const headings = ['Culprit', 'Misses', 'Total delay', 'Worst'];
  showPages(
    'culprits',
    { items, size: 5, chosen, headings },
    ([index, culprit], addRow, onPage) => {
      const { words, kind, place, misses, totalMs, worstMs } = culprit;
      const row = addRow([words, String(misses), inMs(totalMs), inMs(worstMs)]);
      const isChosen = index === wanted;
      const cell = linkRow(row, isChosen, () =>
        narrowedTo({ culprit: isChosen ? undefined : index }),
      );
      prependMark(cell, kind);
      if (place) append(cell, 'p', place, 'place');
      const advice = adviceFor(culprit);
      const [first] = onPage.find(([, other]) => adviceFor(other) === advice) ?? [];
      if (first === index) append(cell, 'p', advice, 'advice');
    },
  );
}

export function showLoops({ loop }: Selection): void {
  const list = {
    items: [...data.loops.entries()],
    size: 5,
    chosen: loop ?? -1,
    headings: data.loopHeadings,
  };
  showPages('loops', list, ([index, cells], addRow) => {
    const isChosen = index === loop;
    linkRow(addRow(cells), isChosen, () => narrowedTo({ loop: isChosen ? undefined : index }));
  });
}

/** Makes a row lead to the place of its miss on the chart. */
function linkToMiss(
  row: HTMLTableRowElement,
  miss: Miss,
  isChosen: boolean,
  change: Selection = {},
): void {
  linkRow(row, isChosen, () => ({ ...change, ...zoomedTo(miss) }));
  prependMark(row.lastElementChild as HTMLElement, kindOf(miss));
}

export function showMisses(items: Stall[], { miss }: Selection): void {
  const chosen = items.findIndex(({ worst }) => worst.id === miss);
  const headings = ['Frame', 'At', 'Late', 'Why'];
  showPages('misses', { items, size: 20, chosen, headings }, ({ worst, misses }, addRow) => {
    const more = misses > 1 ? `, and delayed ${misses} frames` : '';
    const frame = `${labelOf(worst.loop)}, ${nameOf(worst)}`;
    const row = addRow([frame, inSeconds(worst.x), inMs(worst.latenessMs), reasonOf(worst) + more]);
    linkToMiss(row, worst, worst.id === miss);
    row.addEventListener('click', ({ defaultPrevented }) => {
      if (!defaultPrevented || !getSelection()?.isCollapsed) return;
      // The address changes later, so Back returns to this row only if the scroll waits for it.
      requestAnimationFrame(() => {
        byId('frames').focus({ preventScroll: true });
        byId('timeline').scrollIntoView();
      });
    });
  });
}

export function showDetail(miss: Miss | undefined): void {
  const verdict = byId('verdict');
  verdict.replaceChildren();
  byId('around').hidden = !miss;
  if (!miss) return;
  const { place, isProfiler } = data.culprits[miss.culprit] ?? {};
  prependMark(append(verdict, 'p', sentenceOf(miss), 'lead'), kindOf(miss));
  if (place) append(verdict, 'p', place, 'place');
  append(verdict, 'p', adviceFor({ kind: kindOf(miss), isProfiler }), 'advice');
  const addRow = startTable('around', ['Frame', 'Frame time, ms', 'Late, ms', 'Work, ms', 'Why']);
  for (const frame of framesAround(miss, FRAMES_ON_EACH_SIDE)) {
    const times = [frame.y, frame.latenessMs, frame.workMs].map((ms) => ms.toFixed(2));
    const row = addRow([nameOf(frame), ...times, isMiss(frame) ? reasonOf(frame) : '']);
    if (!isMiss(frame)) continue;
    linkToMiss(
      row,
      frame,
      frame === miss,
      frame.culprit === miss.culprit ? {} : { culprit: undefined },
    );
  }
}
