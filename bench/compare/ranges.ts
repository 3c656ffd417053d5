// What several runs of one scenario have in common: the lowest and highest of each figure.

import { bullets, markdownTable } from './markdown';
import type { Outcome } from './outcome';
import type { Verdict } from './targets';

/** Each cell is a number with its unit, or a dash where a run has no figure. */
function range(cells: string[]): string {
  const sorted = cells
    .filter((cell) => !Number.isNaN(Number.parseFloat(cell)))
    .sort((a, b) => Number.parseFloat(a) - Number.parseFloat(b));
  const [lowest = cells[0] ?? '', highest = lowest] = [sorted[0], sorted.at(-1)];
  return lowest === highest ? lowest : `${lowest} to ${highest}`;
}

function tableOfRanges(tables: string[][][]): string[][] {
  return (tables[0] ?? []).map((cells, row) =>
    cells.map((cell, column) =>
      row === 0 || column === 0 ? cell : range(tables.map((table) => table[row]?.[column] ?? '')),
    ),
  );
}

/** `lists` has each run's verdicts, in the same order. */
function verdictRanges(kind: string, lists: Verdict[][]): string[] {
  return (lists[0] ?? []).map(({ finding }, index) => {
    const verdicts = lists.flatMap((list) => list[index] ?? []);
    const met = verdicts.filter((verdict) => verdict.met).length;
    const figures = verdicts.flatMap((verdict) => verdict.finding?.figure ?? []);
    const texts = new Set(verdicts.map((verdict) => verdict.text));
    const found = finding ? finding.say(range(figures)) : [...texts].join('; ');
    return `${kind} met in ${met} of ${lists.length}: ${found}`;
  });
}

export function rangesSection(name: string, runs: Outcome[]): string {
  const [targets, aims] = [runs.map((run) => run.verdicts), runs.map((run) => run.aims)];
  return [
    `## ${name}, over ${runs.length} runs`,
    markdownTable(tableOfRanges(runs.map(({ table }) => table))),
    bullets([...verdictRanges('Target', targets), ...verdictRanges('Aim', aims)]),
  ]
    .filter(Boolean)
    .join('\n\n');
}
