// Prints the tables for the game-timing systems, as Markdown.

import { animationErrorTable } from './animation-error';
import { callCostTable } from './call-cost';

function printTable(title: string, [head = [], ...body]: string[][]): void {
  const lines = [head, head.map(() => '---'), ...body].map((row) => `| ${row.join(' | ')} |`);
  console.log(`${title}\n\n${lines.join('\n')}\n`);
}

printTable('Animation error on a simulated 60 Hz display, over 12 s', animationErrorTable());
printTable(`Cost per call on Node ${process.versions.node}`, callCostTable());
