import type { Evidence } from '../../trace/evidence';
import {
  headline,
  incidentCells,
  LOOP_HEADINGS,
  loopCells,
  summarize,
} from '../../trace/explain/summary';
import { survey } from '../../trace/explain/survey';
import type { Steps } from '../../trace/explain/thread-time';
import { formatTable } from '../table';

const MOST_INCIDENTS = 10;
const LONGEST_LABEL = 48;

function finish<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/** Spells out the characters that would steer a terminal, or reorder the rest of the line. */
function printable(text: string): string {
  const escaped = (char: string): string =>
    `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return text.replace(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu, escaped);
}

/** A long label keeps its end, which is where labels differ. */
function printableRow([label = '', ...cells]: string[]): string[] {
  const chars = [...printable(label)];
  const half = LONGEST_LABEL / 2;
  if (chars.length > LONGEST_LABEL) chars.splice(half, chars.length - LONGEST_LABEL + 1, '…');
  return [chars.join(''), ...cells.map(printable)];
}

/** Each loop's rate and P99, then the worst frames. */
export function formatRecording(threads: Evidence[]): string {
  const surveyed = finish(survey(threads));
  const summary = finish(summarize(surveyed));
  const loops = summary.loops.map((loop) => printableRow(loopCells(loop)));
  const worst = summary.incidents.slice(0, MOST_INCIDENTS).map(incidentCells).map(printableRow);
  const aligned = formatTable(worst.map((cells) => cells.slice(0, -1))).split('\n');
  return [
    `frame-pacer recorded ${headline(summary, surveyed)}`,
    formatTable([LOOP_HEADINGS, ...loops]),
    worst.map((cells, index) => `${aligned[index]}  ${cells.at(-1)}`).join('\n'),
    summary.notes.join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}
