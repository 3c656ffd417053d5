import type { Evidence } from '../../trace/evidence';
import { finish } from '../../trace/explain/steps';
import { headline, LOOP_HEADINGS, loopCells, summarize } from '../../trace/explain/summary';
import { survey } from '../../trace/explain/survey';
import { counted, frameName, milliseconds } from '../../trace/explain/words';
import { formatTable } from '../table';

/** The most lines of each list that the terminal gets. The saved file has the rest. */
const MOST = { culprits: 8, incidents: 5, loops: 8, notes: 12 };
const LONGEST_LABEL = 48;
const CULPRIT_HEADINGS = ['Culprit', 'Stalls', 'Late frames', 'Total delay', 'Worst'];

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

/** The leading lines, then the culprits, the worst frames, and the loops that caused most delay. */
export function formatRecording(threads: Evidence[]): string {
  const summary = finish(summarize(finish(survey(threads))));
  const { totals, lead, notes } = summary;
  const culprits = summary.culprits.slice(0, MOST.culprits).map((group) => {
    const times = [group.totalMs, group.worstMs].map(milliseconds);
    return printableRow([group.words, `${group.stalls}`, `${group.misses}`, ...times]);
  });
  const loops = summary.loops.slice(0, MOST.loops).map(loopCells).map(printableRow);
  const worst = summary.incidents.slice(0, MOST.incidents).map((incident) => {
    const { label, latenessMs, words, frames } = incident;
    const why = frames > 1 ? `${words}, and delayed ${frames} frames` : words;
    return printableRow([label, frameName(incident), `${latenessMs.toFixed(1)} ms late`, why]);
  });
  const aligned = formatTable(worst.map((cells) => cells.slice(0, -1))).split('\n');
  return [
    lead.map(({ text }) => printable(text)).join('\n'),
    `frame-pacer recorded ${headline(summary)}`,
    culprits.length > 0 &&
      formatTable([CULPRIT_HEADINGS, ...culprits]) +
        andMore(summary.culprits.length - culprits.length, 'culprit'),
    worst.map((cells, index) => `${aligned[index]}  ${cells.at(-1)}`).join('\n'),
    loops.length > 0 &&
      formatTable([LOOP_HEADINGS, ...loops]) + andMore(totals.loops - loops.length, 'loop'),
    notes.slice(0, MOST.notes).join('\n') + andMore(notes.length - MOST.notes, 'note'),
  ]
    .filter(Boolean)
    .join('\n\n');
}
