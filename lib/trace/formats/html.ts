import type { Evidence } from '../evidence';
import type { LoopSummary } from '../explain/findings';
import { explainFrames } from '../explain/frames';
import type { Lead } from '../explain/lead';
import { headline, LOOP_HEADINGS, loopCells, summarize } from '../explain/summary';
import { placeOf, type Survey, survey } from '../explain/survey';
import { jsonList, PAGE_DATA, scriptJson } from './json';
import { type PageCulprit, pageCulprit } from './page-culprits';
import { type FrameRow, pageRows } from './page-rows';
import { seriesOf } from './series';

/** When and how a recording was made. */
export interface Provenance {
  /** An ISO date. The default is the time of saving. */
  recordedAt?: string | undefined;
  /** The command that was recorded, as it would be typed. */
  command?: string | undefined;
}

/** All that the page of a recording shows. Its script sets every string as text, never as markup. */
export interface RecordingPageData extends Provenance {
  lead: Lead[];
  notes: string[];
  durationMs: number;
  /** The chart joins two frames of a loop if their counts are at most this far apart. */
  longestStep: number;
  loopHeadings: string[];
  culprits: PageCulprit[];
  loops: ReturnType<typeof pageLoop>[];
  frames: FrameRow[];
}

// The build makes this file. It is JSON, rather than HTML, so that a bundler takes it along.
const [BEFORE_DATA = '', AFTER_DATA = ''] = (require('../page.json') as string).split(PAGE_DATA);

/** Before `keptFromMs`, the page has only the loop's worst stalls, and shades the chart. */
function pageLoop(totals: LoopSummary, surveyed: Survey) {
  const { frames: kept, keptFrom, offsetMs } = placeOf(surveyed, totals.loop);
  const firstMs = kept > 0 ? keptFrom + offsetMs : surveyed.durationMs;
  return { cells: loopCells(totals), keptFromMs: kept < totals.frames ? firstMs : 0 };
}

/** One page that needs no network: the chart library and the data are inside it. */
export function* htmlText(threads: Evidence[], { recordedAt, command }: Provenance = {}) {
  const surveyed = yield* survey(threads);
  const summary = yield* summarize(surveyed);
  const series = seriesOf(summary.totals.keptFrames, function* () {
    for (const thread of threads) yield* explainFrames(thread);
  });
  const head: Omit<RecordingPageData, 'culprits' | 'loops' | 'frames'> = {
    recordedAt: recordedAt ?? new Date().toISOString(),
    command,
    lead: summary.lead,
    notes: [headline(summary), ...summary.notes, ...series.notes],
    durationMs: surveyed.durationMs,
    longestStep: series.longestStep,
    loopHeadings: LOOP_HEADINGS,
  };
  yield `${BEFORE_DATA}${scriptJson(head).slice(0, -1)},"culprits":`;
  yield* jsonList(summary.culprits, (group) => pageCulprit(group, surveyed.fileNames.size > 0));
  yield ',"loops":';
  yield* jsonList(summary.loops, (totals) => pageLoop(totals, surveyed));
  yield ',"frames":';
  yield* jsonList(pageRows(series.frames, summary, surveyed));
  yield `}${AFTER_DATA}`;
}
