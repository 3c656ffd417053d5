// Prints the tables for the game-timing systems and the clocks, as Markdown.
// Names of tables choose among them, and --seeds sets the number of runs of each simulation.

import { parseArgs } from 'node:util';
import { checkChoice, checkInteger } from '../../lib/base/check';
import { animationErrorTable } from './animation-error';
import { autoLeadTable } from './auto-lead';
import { callCostTable } from './call-cost';
import { followingTable, recoveryTable, slipTable, uglyTable } from './sync-tables';

const { values, positionals } = parseArgs({
  options: { seeds: { type: 'string' } },
  allowPositionals: true,
});

function printTable(title: string, [head = [], ...body]: string[][]): void {
  const lines = [head, head.map(() => '---'), ...body].map((row) => `| ${row.join(' | ')} |`);
  console.log(`${title}\n\n${lines.join('\n')}\n`);
}

function printSeeded(title: string, table: (seeds: number) => string[][], usual: number): void {
  const seeds = checkInteger('--seeds', Number(values.seeds ?? usual), 1, 10_000);
  printTable(`${title}: the median of ${seeds} seeds, and the worst in brackets`, table(seeds));
}

const TABLES = {
  animation: () =>
    printTable('Animation error on a simulated 60 Hz display, over 12 s', animationErrorTable()),
  cost: () => printTable(`Cost per call on Node ${process.versions.node}`, callCostTable()),
  follow: () => printSeeded('Following a source, from 15 s to 120 s', followingTable, 50),
  slips: () => printSeeded('SyncedClock after a slip', slipTable, 20),
  recovery: () => printSeeded('SyncedClock after a troubled past', recoveryTable, 10),
  ugly: () => printSeeded('P99 error in ms on ugly input', uglyTable, 10),
  lead: () => printSeeded("leadMs: 'auto' at 60 fps, over 4 minutes", autoLeadTable, 50),
};

const names = Object.keys(TABLES) as (keyof typeof TABLES)[];
const chosen = positionals.map((name) => checkChoice('table', name, names));
for (const name of chosen.length > 0 ? chosen : names) TABLES[name]();
