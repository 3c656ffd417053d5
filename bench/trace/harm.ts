// Whether a recording makes the frames of a crowded server late.

import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { COMMAND, median, printTable, scratchFile, target } from './support';

const ROUNDS = 3;
const MOST = { points: 2, heldMs: 10 };
const PAGE = scratchFile('ticks.html');
const MODES = {
  none: 'Not recording',
  within: '`recordFrames()`',
  saving: 'The same, while it saves a page',
  command: '`frame-pacer record`',
};

function runRound(phases: string, mode: string): { latePercent: number; heldMs: number } {
  const crowd = ['--require=tsx/cjs', join(__dirname, 'crowd.ts'), phases, mode];
  const args = mode === 'command' ? [...COMMAND, ...crowd] : [...crowd, PAGE];
  return JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8', stdio: 'pipe' }));
}

const rows = [['', 'Phases', 'Over 2 ms late, %', 'Points more', 'Longest hold, ms']];
for (const phases of ['spread', 'together']) {
  const rounds = Array.from({ length: ROUNDS }, () =>
    Object.keys(MODES).map((mode) => runRound(phases, mode)),
  );
  for (const [index, [mode, name]] of Object.entries(MODES).entries()) {
    const late = median(rounds.map((round) => round[index]?.latePercent ?? NaN));
    const heldMs = median(rounds.map((round) => round[index]?.heldMs ?? NaN));
    const points = late - median(rounds.map(([none]) => none?.latePercent ?? NaN));
    rows.push([name, phases, ...[late, points, heldMs].map((figure) => figure.toFixed(1))]);
    // The targets are for a whole run, and a save is only a second or two of one.
    if (mode === 'none' || mode === 'saving') continue;
    target(`${name}, ${phases}: points more late`, points, MOST.points);
    target(`${name}, ${phases}: longest hold`, heldMs, MOST.heldMs);
  }
}
const method = `1,000 empty loops at 60 Hz: medians of ${ROUNDS} rounds in turn, each the 10 s after its first, or one save. A skipped frame counts as late.`;
printTable('Harm to a crowd', method, rows);
