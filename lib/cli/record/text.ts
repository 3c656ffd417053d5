import type { Evidence } from '../../trace/evidence';
import {
  CULPRIT_HEADINGS,
  culpritCells,
  headline,
  incidentCells,
  LOOP_HEADINGS,
  loopCells,
  summarize,
} from '../../trace/explain/summary';
import { survey } from '../../trace/explain/survey';
import { finish } from '../../trace/explain/thread-time';
import { counted } from '../../trace/explain/words';
import { formatTable } from '../table';

const MOST_CULPRITS = 8;
const MOST_INCIDENTS = 5;
const MOST_LOOPS = 8;
/** Each thread can have its own. */
const MOST_SENTENCES = 12;
const LONGEST_LABEL = 48;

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

function andMore(count: number, noun: string): string {
  return count > 0 ? `\nand ${counted(count, `more ${noun}`)}` : '';
}

function sentences(all: string[]): string {
  return all.slice(0, MOST_SENTENCES).join('\n') + andMore(all.length - MOST_SENTENCES, 'note');
}

/** The culprits first, then the worst frames, then the loops that caused most delay. */
export function formatRecording(threads: Evidence[]): string {
  const surveyed = finish(survey(threads));
  const summary = finish(summarize(surveyed));
  const culprits = summary.culprits.slice(0, MOST_CULPRITS).map(culpritCells).map(printableRow);
  const loops = summary.loops.slice(0, MOST_LOOPS).map(loopCells).map(printableRow);
  const worst = summary.incidents.slice(0, MOST_INCIDENTS).map(incidentCells).map(printableRow);
  const aligned = formatTable(worst.map((cells) => cells.slice(0, -1))).split('\n');
  return [
    `frame-pacer recorded ${headline(summary, surveyed)}`,
    sentences(summary.silences),
    culprits.length > 0 &&
      formatTable([CULPRIT_HEADINGS, ...culprits]) +
        andMore(summary.culprits.length - culprits.length, 'culprit'),
    worst.map((cells, index) => `${aligned[index]}  ${cells.at(-1)}`).join('\n'),
    formatTable([LOOP_HEADINGS, ...loops]) + andMore(summary.totals.loops - loops.length, 'loop'),
    sentences(summary.notes),
  ]
    .filter(Boolean)
    .join('\n\n');
}
