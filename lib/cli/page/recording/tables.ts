// The page's lists. A row's first cell is a link, which changes the selection.

import type { PageCulprit } from '../../../trace/formats/page-culprits';
import { append, byId, startTable } from '../common';
import type { Miss, Stall } from './data';
import { data, framesAround, fullNameOf, inMs, isMiss, nameOf, sentenceOf } from './data';
import { prependMark } from './kinds';
import { addressWith, narrowedTo, type Selection, select, zoomedTo } from './selection';

const FRAMES_ON_EACH_SIDE = 5;
const PAGE_SIZES = { culprits: 5, loops: 5, misses: 20 };

/** Makes a row a link. `change` is called again on a click, since the chart may have moved. */
function linkRow(row: HTMLElement, isChosen: boolean, change: () => Selection): HTMLElement {
  const cell = row.firstChild as HTMLElement;
  const link = append(cell, 'a', cell.textContent);
  link.href = addressWith(change());
  cell.replaceChildren(link);
  row.className = 'choice';
  row.ariaCurrent = String(isChosen);
  row.addEventListener('click', (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    // Dragging over a name, to copy it, also ends in a click.
    if (event.target === link || getSelection()?.isCollapsed) select(change());
  });
  return cell;
}

/** Where each table was left, by its name and length, so that Back finds the row that was clicked. */
const lastPages = new Map<string, number>();

/** Shows a table a page at a time, beginning with the page that has the item at `chosen`. */
function showPages<Item>(
  id: keyof typeof PAGE_SIZES,
  items: Item[],
  chosen: number,
  draw: (table: HTMLElement, onPage: Item[]) => void,
): void {
  const [size, bar, key] = [PAGE_SIZES[id], byId(`${id}-pages`), `${id} ${items.length}`];
  const pages = Math.ceil(items.length / size);
  bar.replaceChildren();
  bar.hidden = pages < 2;
  byId(`${id}-section`).hidden = pages === 0;
  const turnTo = (wanted: number): void => {
    const page = Math.max(0, Math.min(pages - 1, wanted));
    const onPage = items.slice(page * size, (page + 1) * size);
    draw(byId(id), onPage);
    lastPages.set(key, page);
    slider.valueAsNumber = page;
    place.value = `${page * size + 1} to ${page * size + onPage.length} of ${items.length}`;
  };
  append(bar, 'button', 'Previous').onclick = () => turnTo(slider.valueAsNumber - 1);
  append(bar, 'button', 'Next').onclick = () => turnTo(slider.valueAsNumber + 1);
  const slider = append(bar, 'input');
  Object.assign(slider, { type: 'range', max: pages - 1, ariaLabel: 'Page', hidden: pages < 5 });
  slider.oninput = () => turnTo(slider.valueAsNumber);
  const place = append(bar, 'output');
  turnTo(chosen < 0 ? (lastPages.get(key) ?? 0) : Math.floor(chosen / size));
}

export function showCulprits(items: [number, PageCulprit][], { culprit }: Selection): void {
  const chosen = items.findIndex(([index]) => index === culprit);
  showPages('culprits', items, chosen, (table, onPage) => {
    const addRow = startTable(table, ['Culprit', 'Misses', 'Total delay', 'Worst']);
    const given = new Set<unknown>();
    for (const [index, { words, kind, place, advice, misses, totalMs, worstMs }] of onPage) {
      const row = addRow([words, String(misses), inMs(totalMs), inMs(worstMs)]);
      const change = { culprit: index === culprit ? undefined : index };
      const cell = linkRow(row, index === culprit, () => narrowedTo(change));
      prependMark(cell, kind);
      if (place) append(cell, 'p', place, 'place');
      if (advice && !given.has(advice)) append(cell, 'p', advice, 'advice');
      given.add(advice);
    }
  });
}

export function showLoops({ loop }: Selection): void {
  showPages('loops', [...data.loops.entries()], loop ?? -1, (table, onPage) => {
    const addRow = startTable(table, data.loopHeadings);
    for (const [index, { cells }] of onPage) {
      const change = { loop: index === loop ? undefined : index };
      linkRow(addRow(cells), index === loop, () => narrowedTo(change));
    }
  });
}

/** Makes a row lead to the place of its miss on the chart. */
function linkToMiss(row: HTMLElement, miss: Miss, chosen: Selection): void {
  const culprit = miss.culprit === chosen.culprit ? miss.culprit : undefined;
  linkRow(row, miss.id === chosen.miss, () => ({ culprit, ...zoomedTo(miss) }));
  prependMark(row.lastChild as HTMLElement, miss.kind);
}

/** The scroll waits until the address has changed, so that Back returns to the clicked row. */
function scrollToChart({ defaultPrevented }: Event): void {
  if (!defaultPrevented || !getSelection()?.isCollapsed) return;
  requestAnimationFrame(() => {
    byId('frames').focus({ preventScroll: true });
    byId('timeline').scrollIntoView();
  });
}

export function showMisses(items: Stall[], chosen: Selection): void {
  const at = items.findIndex(({ worst }) => worst.id === chosen.miss);
  showPages('misses', items, at, (table, onPage) => {
    const addRow = startTable(table, ['Frame', 'At', 'Late', 'Why']);
    table.onclick = scrollToChart;
    for (const { worst, misses } of onPage) {
      const why = worst.words + (misses > 1 ? `, and delayed ${misses} frames` : '');
      const cells = [fullNameOf(worst), `${worst.x.toFixed(3)} s`, inMs(worst.latenessMs), why];
      linkToMiss(addRow(cells), worst, chosen);
    }
  });
}

export function showDetail(miss: Miss | undefined, chosen: Selection): void {
  const [verdict, around] = [byId('verdict'), byId('around')];
  verdict.replaceChildren();
  around.hidden = !miss;
  if (!miss) return;
  const { place, advice } = data.culprits[miss.culprit] ?? {};
  prependMark(append(verdict, 'p', sentenceOf(miss), 'lead'), miss.kind);
  if (place) append(verdict, 'p', place, 'place');
  if (advice) append(verdict, 'p', advice, 'advice');
  const addRow = startTable(around, ['Frame', 'Frame time, ms', 'Late, ms', 'Work, ms', 'Why']);
  for (const frame of framesAround(miss, FRAMES_ON_EACH_SIDE)) {
    const times = [frame.y, frame.latenessMs, frame.workMs].map((ms) => ms.toFixed(2));
    const row = addRow([nameOf(frame), ...times, frame.words ?? '']);
    if (isMiss(frame)) linkToMiss(row, frame, chosen);
  }
}
