import type { Evidence, Loop } from '../evidence';
import { PROFILER } from '../explain/blame';
import { explainFrames } from '../explain/frames';
import { headline, LOOP_HEADINGS, loopCells, summarize } from '../explain/summary';
import { type SurveyedLoop, survey } from '../explain/survey';
import { adviceFor } from './advice';
import { jsonList, PAGE_DATA, scriptJson } from './json';
import type { PageCulprit, Provenance, RecordingPageData } from './page-data';
import { pageRows } from './page-rows';
import { Series } from './series';

// The build makes this file. It is JSON, rather than HTML, so that a bundler takes it along.
const [BEFORE_DATA = '', AFTER_DATA = ''] = (require('../page.json') as string).split(PAGE_DATA);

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
  const firstKept = new Map<Loop, number>();
  const summary = yield* summarize(surveyed, (frame) => {
    series.count(frame);
    if (!firstKept.has(frame.loop)) firstKept.set(frame.loop, frame.start);
  });
  const head: Omit<RecordingPageData, 'culprits' | 'loops' | 'frames'> = {
    recordedAt,
    command,
    lead: summary.lead,
    heading: headline(summary, surveyed),
    notes: [...summary.notes, ...series.notes()],
    durationMs: surveyed.durationMs,
    longestStep: series.longestStep,
    loopHeadings: LOOP_HEADINGS,
  };

  yield BEFORE_DATA;
  yield `${scriptJson(head).slice(0, -1)},"culprits":`;
  yield* jsonList(summary.culprits, (group): PageCulprit => {
    const { kind, words, site, misses, totalMs, worstMs } = group;
    const place = site && site.file !== PROFILER.file ? `${site.file}:${site.line}` : undefined;
    const advice = adviceFor(group, surveyed.fileNames.size > 0);
    return { kind, words, place, advice, misses, totalMs, worstMs };
  });
  yield ',"loops":';
  yield* jsonList(summary.loops, (totals): RecordingPageData['loops'][number] => {
    const { frames: kept, offsetMs } = surveyed.loops.get(totals.loop) as SurveyedLoop;
    const firstMs = kept > 0 ? Number(firstKept.get(totals.loop)) + offsetMs : head.durationMs;
    return { cells: loopCells(totals), keptFromMs: kept < totals.frames ? firstMs : 0 };
  });
  yield ',"frames":';
  yield* jsonList(pageRows(series.pick(framesOf(threads)), summary, surveyed));
  yield `}${AFTER_DATA}`;
}
