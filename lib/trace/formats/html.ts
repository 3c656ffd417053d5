import type { Evidence } from '../evidence';
import { PROFILER } from '../explain/blame';
import { explainFrames } from '../explain/frames';
import { headline, LOOP_HEADINGS, loopCells, summarize } from '../explain/summary';
import { survey } from '../explain/survey';
import type { PageCulprit, Provenance, RecordingPageData } from './page-data';
import { PAGE_DATA, scriptJson } from './page-json';
import { PageRows } from './page-rows';
import { Series } from './series';

// The build makes this file. It is JSON, rather than HTML, so that a bundler takes it along.
const [BEFORE_DATA = '', AFTER_DATA = ''] = (require('../page.json') as string).split(PAGE_DATA);

type Lists = Pick<RecordingPageData, 'culprits' | 'loops' | 'frames' | 'reasons'>;

/** Writes a field an item at a time, because all of them at once would hold the thread. */
function* jsonList<Name extends keyof Lists, Item>(
  name: Name,
  items: Iterable<Item | undefined>,
  toValue: (item: Item) => Lists[Name][number],
) {
  let separator = '';
  yield `,"${name}":[`;
  for (const item of items) {
    yield item && separator + scriptJson(toValue(item));
    if (item) separator = ',';
  }
  yield ']';
}

function* framesOf(threads: Evidence[]) {
  for (const thread of threads) yield* explainFrames(thread);
}

/** One page that needs no network: the chart library and the data are inside it. */
export function* htmlText(
  threads: Evidence[],
  { recordedAt = new Date().toISOString(), command }: Provenance = {},
): Generator<string | undefined> {
  const surveyed = yield* survey(threads);
  const series = new Series();
  const summary = yield* summarize(surveyed, (frame) => series.count(frame));
  const { totals } = summary;
  const head: Omit<RecordingPageData, keyof Lists> = {
    recordedAt,
    command,
    heading: headline(summary, surveyed),
    silences: summary.lead.filter(({ kind }) => kind === 'stuck').map(({ text }) => text),
    notes: [...summary.notes, ...series.notes()],
    profiled: surveyed.fileNames.size > 0,
    durationMs: totals.durationMs,
    keptFromMs: totals.keptFrames < totals.frames ? totals.keptFromMs : 0,
    longestStep: series.longestStep,
    loopHeadings: LOOP_HEADINGS,
  };
  const rows = new PageRows(summary, surveyed);

  yield BEFORE_DATA;
  yield scriptJson(head).slice(0, -1);
  yield* jsonList('culprits', summary.culprits, (group): PageCulprit => {
    const { kind, words, site, misses, totalMs, worstMs } = group;
    const isProfiler = site?.file === PROFILER.file;
    const place = site && !isProfiler ? `${site.file}:${site.line}` : undefined;
    return { kind, words, place, isProfiler, misses, totalMs, worstMs };
  });
  yield* jsonList('loops', summary.loops, loopCells);
  yield* jsonList('frames', rows.of(series.pick(framesOf(threads))), (row) => row);
  yield* jsonList('reasons', rows.reasons, (reason) => reason);
  yield '}';
  yield AFTER_DATA;
}
