// The script of a recording's page. All that it shows follows from the selection.

import { append, byId } from './common';
import { moves, showChart, visibleRange } from './recording/chart';
import {
  culpritsOf,
  data,
  frameById,
  framesOf,
  isMiss,
  kindOf,
  labelOf,
  type Miss,
  stallsOf,
} from './recording/data';
import { KINDS, type Kind, prependMark } from './recording/kinds';
import { narrowedTo, select, selection, zoomedTo } from './recording/selection';
import { showCulprits, showDetail, showLoops, showMisses } from './recording/tables';
import { countBefore } from './recording/thin';

/** A longer menu is slow to build. The tables lead to the rest. */
const MOST_OPTIONS = 1000;
const LONGEST_OPTION = 34;

/** Those of the chosen loop and culprit, in order of time. */
let misses: Miss[] = [];

/** A menu would cut off the end of a long name, which is where names tend to differ. */
function shortened(name: string): string {
  const letters = [...name];
  if (letters.length <= LONGEST_OPTION) return name;
  return `${letters.slice(0, 10).join('')}…${letters.slice(11 - LONGEST_OPTION).join('')}`;
}

function fillMenu(id: string, all: string, names: string[], chosen: number | undefined): void {
  const menu = byId(id) as HTMLSelectElement;
  const texts = new Set<string>();
  menu.replaceChildren(new Option(all, ''));
  for (const [index, name] of names.entries()) {
    if (index >= MOST_OPTIONS && index !== chosen) continue;
    const text = shortened(name);
    menu.add(
      Object.assign(new Option(texts.has(text) ? name : text, String(index)), { title: name }),
    );
    texts.add(text);
  }
  menu.value = String(chosen ?? '');
  menu.hidden = names.length < 2;
}

function showLegend(): void {
  const legend = byId('legend');
  legend.replaceChildren(misses.length > 0 ? '' : 'No late frames to mark.');
  for (const kind of Object.keys(KINDS) as Kind[]) {
    const count = misses.filter((miss) => kindOf(miss) === kind).length;
    if (count > 0) prependMark(append(legend, 'span', `${KINDS[kind].name} (${count})`), kind);
  }
  if (data.keptFromMs > 0)
    append(legend, 'span', 'Shaded: only the worst stalls were kept', 'shaded');
}

/** The tables are drawn anew, which would take the keyboard's place in them away. */
function keepingFocus(draw: () => void): void {
  const link = document.activeElement as HTMLElement;
  const table = link.closest('table');
  draw();
  const links = [...(table?.querySelectorAll('a') ?? [])];
  links.find(({ textContent }) => textContent === link.textContent)?.focus({ preventScroll: true });
}

function show(): void {
  const chosen = selection();
  const { loop, culprit, order = 0 } = chosen;
  const miss = frameById[chosen.miss ?? -1] as Miss | undefined;
  const ofLoop = framesOf(loop).filter(isMiss);
  misses = ofLoop.filter((one) => culprit === undefined || one.culprit === culprit);

  fillMenu(
    'loop',
    `All ${data.loops.length} loops`,
    data.loops.map((_, at) => labelOf(at)),
    loop,
  );
  fillMenu(
    'culprit',
    'All culprits',
    data.culprits.map(({ words }) => words),
    culprit,
  );
  (byId('order') as HTMLSelectElement).value = String(order);
  byId('everything').hidden = Object.keys(chosen).length === 0;
  byId('culprits-scope').textContent =
    loop === undefined ? '' : `For ${labelOf(loop)}, in the frames that this page holds.`;
  showCulprits(loop === undefined ? [...data.culprits.entries()] : culpritsOf(ofLoop), chosen);
  showLoops(chosen);
  showMisses(order ? misses.map((worst) => ({ worst, misses: 1 })) : stallsOf(misses), chosen);
  showDetail(miss);
  showLegend();
  showChart(chosen, misses, miss);
}

/** From the chosen miss, or else from the chart's edge. */
function step(by: 1 | -1): void {
  const { miss } = selection();
  const { min, max } = visibleRange();
  const at = misses.findIndex(({ id }) => id === miss);
  const atEdge = by > 0 ? countBefore(misses, min) : countBefore(misses, max) - 1;
  const next = misses[at < 0 ? atEdge : at + by];
  if (next) select(zoomedTo(next));
}

const actions = { ...moves, previous: () => step(-1), next: () => step(1) };
const KEYS: Record<string, keyof typeof actions> = {
  '+': 'zoom-in',
  '=': 'zoom-in',
  '-': 'zoom-out',
  arrowleft: 'earlier',
  arrowright: 'later',
  0: 'whole',
  p: 'previous',
  n: 'next',
};
for (const [id, action] of Object.entries(actions)) byId(id).addEventListener('click', action);
byId('frames').addEventListener('keydown', (event) => {
  const action = KEYS[event.key.toLowerCase()];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  actions[action]();
});
for (const id of ['loop', 'culprit', 'order']) {
  const menu = byId(id) as HTMLSelectElement;
  menu.addEventListener('change', () => {
    const change = { [id]: menu.value ? Number(menu.value) : undefined };
    select(id === 'order' ? change : narrowedTo(change));
  });
}

const { recordedAt = '', command = '' } = data;
Object.assign(byId('date'), {
  dateTime: recordedAt,
  textContent:
    recordedAt &&
    new Date(recordedAt).toLocaleString([], { dateStyle: 'medium', timeStyle: 'long' }),
});
Object.assign(byId('command'), { textContent: command, hidden: !command });
byId('heading').textContent = data.heading;
for (const silence of data.silences) append(byId('silences'), 'p', silence, 'lead');
for (const note of data.notes) append(byId('notes'), 'p', note);
addEventListener('hashchange', () => keepingFocus(show));
show();
