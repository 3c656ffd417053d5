// What one scenario gives, and how that is printed.

import { bullets, markdownTable } from './markdown';
import type { Verdict } from './targets';

export interface Outcome {
  /** What was run, as a line above the table. */
  conditions: string;
  table: string[][];
  verdicts: Verdict[];
  /** Printed like the verdicts, but they fail nothing. */
  aims: Verdict[];
  remarks: string[];
  /** Saved as JSON. It holds the figures of every round. */
  data: { version: 1 };
  /** Further files to save, by extension. */
  files?: Record<string, string>;
}

export function verdictLine({ met, text }: Verdict): string {
  return `${met === null ? 'Not judged' : met ? 'Met' : '**MISSED**'}: ${text}`;
}

const aimLine = ({ met, text }: Verdict): string =>
  `Aim ${met === null ? 'not judged' : met ? 'reached' : 'not reached'}: ${text}`;

export function section(name: string, outcome: Outcome): string {
  const { conditions, table, verdicts, aims, remarks } = outcome;
  const lines = bullets([...verdicts.map(verdictLine), ...aims.map(aimLine), ...remarks]);
  return [`## ${name}`, conditions, markdownTable(table), lines].filter(Boolean).join('\n\n');
}

/** Counts the targets that were met, and repeats the others. */
export function summary(verdicts: Map<string, Verdict[]>): string {
  const all = [...verdicts].flatMap(([name, list]) =>
    list.map(({ met, text }) => ({ met, text: `${name}, ${text}` })),
  );
  const others = all.filter(({ met }) => !met);
  const count = `${all.length - others.length} of ${all.length} are met.`;
  return ['## Targets', count, bullets(others.map(verdictLine))].filter(Boolean).join('\n\n');
}

/** A target that could not be judged is not a miss. */
export const anyMissed = (verdicts: Map<string, Verdict[]>): boolean =>
  [...verdicts.values()].flat().some(({ met }) => met === false);
