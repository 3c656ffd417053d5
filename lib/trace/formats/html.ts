import type { Evidence, Loop } from '../evidence';
import { headline, incidentCells, LOOP_HEADINGS, loopCells, summarize } from '../explain/summary';
import { type SurveyedLoop, survey } from '../explain/survey';
import { describe } from '../explain/words';
import type { Provenance, RecordingPageData } from './page-data';
import { PAGE_DATA, scriptJson } from './page-json';
import { Series } from './series';

// The build makes this file. It is JSON, rather than HTML, so that a bundler takes it along.
const [BEFORE_DATA = '', AFTER_DATA = ''] = (require('../page.json') as string).split(PAGE_DATA);

/** A chart is about this many pixels wide. */
const MOST_STRETCHES = 1000;
const LEAST_STRETCHES = 10;
/** Shared among the loops, which keeps the page to a few megabytes. */
const STRETCHES_IN_ALL = 20_000;

function* jsonArray<Item>(items: Iterable<Item>, toValue: (item: Item) => unknown) {
  let separator = '';
  yield '[';
  for (const item of items) {
    yield separator + scriptJson(toValue(item));
    separator = ',';
  }
  yield ']';
}

/** One page that needs no network: the chart library and the data are inside it. */
export function* htmlText(
  threads: Evidence[],
  { recordedAt = new Date().toISOString(), command }: Provenance = {},
): Generator<string | undefined> {
  const surveyed = yield* survey(threads);
  const share = Math.floor(STRETCHES_IN_ALL / surveyed.loops.size);
  const stretches = Math.max(LEAST_STRETCHES, Math.min(MOST_STRETCHES, share));
  const allSeries = new Map<Loop, Series>();
  const summary = yield* summarize(surveyed, (frame) => {
    const series = allSeries.get(frame.loop) ?? new Series(surveyed.durationMs / stretches);
    allSeries.set(frame.loop, series);
    series.add(frame.start + (surveyed.loops.get(frame.loop) as SurveyedLoop).offsetMs, frame);
  });

  const head: Omit<RecordingPageData, 'loops'> = {
    recordedAt,
    command,
    heading: headline(summary, surveyed),
    notes: summary.notes,
    incidents: summary.incidents.map((incident) => ({
      kind: incident.kind,
      seconds: incident.atMs / 1000,
      cells: incidentCells(incident),
    })),
    loopHeadings: LOOP_HEADINGS,
  };
  yield BEFORE_DATA;
  // The loops are written a point at a time, because all of them at once would hold the thread.
  yield `${scriptJson(head).slice(0, -1)},"loops":[`;
  for (const [index, loop] of summary.loops.entries()) {
    const series = allSeries.get(loop.loop) as Series;
    const row = { cells: loopCells(loop), missCount: loop.misses, missesByKind: loop.missesByKind };
    yield `${index > 0 ? ',' : ''}${scriptJson(row).slice(0, -1)},"points":`;
    yield* jsonArray(series.points(), (point) => point);
    yield ',"misses":';
    yield* jsonArray(series.misses(), ({ x, y, count, miss }) => {
      const text = `tick ${count}, ${miss.latenessMs.toFixed(1)} ms late: ${describe(miss, surveyed)}`;
      return { x, y, kind: miss.culprit.kind, text };
    });
    yield '}';
  }
  yield ']}';
  yield AFTER_DATA;
}
