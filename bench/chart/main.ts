// Draws the manual's chart from the full comparison's results, or from the JSON file that is named.

import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fail } from '../../scripts/support/shell';
import { RESULTS, ROOT } from '../compare/paths';
import { drawChart } from './draw';

const CHART = 'docs/jitter-and-cpu.svg';
const [source = join(RESULTS, 'idle-144.json')] = process.argv.slice(2);

if (!existsSync(source)) fail(`${source} is missing: run npm run bench:compare -- idle-144`);
try {
  writeFileSync(join(ROOT, CHART), drawChart(JSON.parse(readFileSync(source, 'utf8'))));
  console.log(`Drew ${CHART}`);
} catch (error) {
  fail(`Cannot draw ${source}: ${(error as Error).message}`);
}
