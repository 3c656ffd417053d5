// The script of a recording's page. All that it shows follows from the selection.

import { append, byId } from './common';
import { moves, showChart, visibleRange } from './recording/chart';
import {
  allFrames,
  culpritsOf,
  data,
  END,
  frameById,
  heavyFrames,
  isMiss,
  labelOf,
  type Miss,
  stallsOf,
} from './recording/data';
import { KINDS, type Kind, prependMark } from './recording/kinds';
import { narrowedTo, select, selection, zoomedTo } from './recording/selection';
import { showCulprits, showDetail, showLoops, showMisses } from './recording/tables';

/** A longer menu is slow to build. The tables lead to the rest. */
const MOST_OPTIONS = 1000;

const allMisses = allFrames.filter(isMiss);
const loopNames = data.loops.map((_, loop) => labelOf(loop));
const culpritNames = data.culprits.map(({ words }) => words);
/** Each thread keeps its own latest frames, so all are complete only from the latest start. */
const allKeptFrom = data.loops.reduce(
  (from, { keptFromMs }) => Math.max(from, keptFromMs < data.durationMs ? keptFromMs : 0),
  0,
);

/** The misses of the chosen loop and culprit, in order of time. */
let misses: Miss[] = [];

function fillMenu(id: string, all: string, names: string[], chosen: number | undefined): void {
  const menu = byId(id) as HTMLSelectElement;
  menu.replaceChildren(new Option(all, ''));
  for (const [index, name] of names.entries())
    if (index < MOST_OPTIONS || index === chosen) menu.add(new Option(name, String(index)));
  menu.value = String(chosen ?? '');
  menu.hidden = names.length < 2;
}

function showLegend(marks: Miss[], isShaded: boolean): void {
  const legend = byId('legend');
  legend.replaceChildren(marks.length > 0 ? '' : 'No late frames to mark.');
  for (const kind of Object.keys(KINDS) as Kind[]) {
    const count = marks.filter((mark) => mark.kind === kind).length;
    if (count > 0) prependMark(append(legend, 'span', `${KINDS[kind].name} (${count})`), kind);
  }
  if (isShaded) append(legend, 'span', 'Shaded: only the worst stalls were kept', 'shaded');
}

/** A loop's misses are its own late frames, and those of other loops that it made late. */
function scopeOf(loop: number, ofLoop: Miss[]): string {
  const own = ofLoop.filter((miss) => miss.loop === loop).length;
  return `Late frames on this page: ${own} of ${labelOf(loop)}, and ${ofLoop.length - own} of other loops that it delayed.`;
}

function show(): void {
  const chosen = selection();
  const { loop, culprit, order = 0 } = chosen;
  const miss = frameById[chosen.miss ?? -1] as Miss | undefined;
  const isAll = loop === undefined;
  const ofLoop = allMisses.filter((one) => isAll || one.loop === loop || one.guiltyLoop === loop);
  misses = ofLoop.filter((one) => culprit === undefined || one.culprit === culprit);
  const marks = isAll ? misses : [...misses, ...heavyFrames(loop, misses)];
  const shadedTo = (data.loops[loop ?? -1]?.keptFromMs ?? allKeptFrom) / 1000;

  fillMenu('loop', `All ${data.loops.length} loops`, loopNames, loop);
  fillMenu('culprit', 'All culprits', culpritNames, culprit);
  (byId('order') as HTMLSelectElement).value = String(order);
  byId('everything').hidden = Object.keys(chosen).length === 0;
  byId('culprits-scope').textContent = isAll ? '' : scopeOf(loop, ofLoop);
  showCulprits(isAll ? [...data.culprits.entries()] : culpritsOf(ofLoop), chosen);
  showLoops(chosen);
  showMisses(order ? misses.map((worst) => ({ worst, misses: 1 })) : stallsOf(misses), chosen);
  showDetail(miss, chosen);
  showLegend(marks, shadedTo > 0);
  showChart(chosen, marks, shadedTo, miss);
}

/** Drawing the tables again loses the keyboard's focus, so this puts it back on the same link. */
function showKeepingFocus(): void {
  const link = document.activeElement as HTMLElement;
  const table = link.closest('table');
  show();
  const links = [...(table?.querySelectorAll('a') ?? [])];
  links.find(({ textContent }) => textContent === link.textContent)?.focus({ preventScroll: true });
}

/** Goes to the next or previous miss, from the chosen one if in view, or else from the edge. */
function step(by: 1 | -1): void {
  const { from, to, isWhole } = visibleRange();
  const isInView = ({ x }: Miss): boolean => x >= from && x <= to;
  const { miss: id } = selection();
  const at = misses.findIndex((miss) => miss.id === id && isInView(miss));
  const atEdge = by > 0 ? misses.find(({ x }) => x >= from) : misses.findLast(({ x }) => x <= to);
  const next = at < 0 ? atEdge : misses[at + by];
  if (!next) return;
  // A view that is zoomed in keeps its width.
  const width = to - from;
  const start = isInView(next) ? from : Math.max(0, Math.min(next.x - width / 2, END - width));
  select(isWhole ? zoomedTo(next) : { miss: next.id, from: start, to: start + width });
}

const actions = { ...moves, previous: () => step(-1), next: () => step(1) };
for (const [id, action] of Object.entries(actions)) byId(id).addEventListener('click', action);
byId('frames').addEventListener('keydown', (event) => {
  const selector = `[data-keys~="${CSS.escape(event.key)}" i]`;
  const button = document.querySelector<HTMLElement>(selector);
  if (!button || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  button.click();
});
for (const id of ['loop', 'culprit', 'order']) {
  const menu = byId(id) as HTMLSelectElement;
  menu.addEventListener('change', () => {
    const change = { [id]: menu.value ? Number(menu.value) : undefined };
    select(id === 'order' ? change : narrowedTo(change));
  });
}

const { recordedAt = '', command = '' } = data;
const date = new Date(recordedAt).toLocaleString([], { dateStyle: 'medium', timeStyle: 'long' });
Object.assign(byId('date'), { dateTime: recordedAt, textContent: date });
Object.assign(byId('command'), { textContent: command, hidden: !command });
for (const { kind, text } of data.lead) append(byId('lead'), 'p', text, `lead ${kind}`);
for (const line of data.notes) append(byId('notes'), 'p', line);
if (!data.culprits.some(({ advice }) => advice))
  byId('culprits-heading').textContent = 'Small delays, which cost nothing';
byId('timeline').hidden = allFrames.length === 0;
addEventListener('hashchange', showKeepingFocus);
show();
