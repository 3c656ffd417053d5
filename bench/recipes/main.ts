// Compares recipes with the code that a user would write instead, and prints Markdown.
// Names of comparisons choose among them.

import { checkChoice } from '../../lib/checks/check';
import { installPackages } from '../../scripts/support/install-packages';
import { RECIPES } from '../../scripts/support/recipes';
import { bullets, markdownTable } from '../compare/markdown';
import { verdictLine } from '../compare/outcome';
import type { Comparison } from './comparison';

/** Each is loaded only once the recipes' packages are installed. */
const COMPARISONS: Record<string, () => Promise<{ compare: Comparison }>> = {
  'voice-simulated': async () => ({ compare: (await import('./voice-agent')).simulate }),
  voice: () => import('./voice-agent'),
  'game-client': () => import('./game-client'),
  'live-audio': () => import('./live-audio'),
  lights: () => import('./lights'),
  'x11-window': () => import('./x11-window'),
};

async function main(args: string[]): Promise<void> {
  const names = Object.keys(COMPARISONS);
  for (const name of args) checkChoice('comparison', name, names);
  installPackages(RECIPES);
  for (const [name, load] of Object.entries(COMPARISONS)) {
    if (args.length > 0 && !args.includes(name)) continue;
    const { compare } = await load();
    for (const { title, table, verdicts } of await compare()) {
      console.log(`${title}\n\n${markdownTable(table)}\n\n${bullets(verdicts.map(verdictLine))}\n`);
      if (verdicts.some(({ met }) => met === false)) process.exitCode = 1;
    }
  }
}

main(process.argv.slice(2)).catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
