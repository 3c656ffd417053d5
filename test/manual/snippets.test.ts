// Every code block of the manual is run: here if it has a set-up, or else by a test that claims it.

import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { root, runCommand } from '../support/run-node';
import { PAGES, readPage, snippet } from './pages';
import { SETUPS } from './setups';

/** A block with no import of its own may use any name that the package exports. */
const IMPLIED_IMPORTS = "Object.assign(globalThis, require('frame-pacer'), testing);";

/** Virtual time runs beside the block, so that the block can await at its top level. */
const programOf = (code, { given = '', forMs = 1000, check }) => `
  import assert from 'node:assert/strict';
  import { createRequire } from 'node:module';
  const require = createRequire(process.cwd() + '/');
  const testing = require('frame-pacer/testing');
  ${/^import /m.test(code) ? '' : IMPLIED_IMPORTS}
  const virtual = new testing.VirtualClock();
  testing.setDefaultClock(virtual);
  const calls = [];
  const times = [];
  const note = (value) => { calls.push(value); times.push(virtual.now()); };
  const near = (value, expected) => assert.ok(Math.abs(value - expected) < 1e-3, value + ' is not ' + expected);
  ${given}
  const virtualRun = virtual.runFor(${forMs});
  ${code}
  await virtualRun;
  ${check}
  process.stdout.write('checked', () => process.exit());`;

test.each(Object.keys(SETUPS))('%s does what its page says', async (name) => {
  const program = programOf(snippet(name), SETUPS[name]);
  const result = await runCommand(process.execPath, ['--input-type=module', '-e', program]);
  expect(result, result.stderr).toMatchObject({ code: 0, stdout: 'checked' });
});

test("a loop on timerClock follows this runner's fake timers", async () => {
  const require = createRequire(`${root}/`);
  const code = snippet('docs/testing.md#timerclock').replace(
    /^import (.*) from (.*);/gm,
    'const $1 = require($2);',
  );
  const onFrame = vi.fn();
  onTestFinished(() => void vi.useRealTimers());
  const body = `return (async () => { ${code} limiter.stop(); })()`;
  await new Function('require', 'vi', 'onFrame', body)(require, vi, onFrame);
  expect(onFrame).toHaveBeenCalledTimes(60);
});

function sourcesIn(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return entry.name === 'node_modules' ? [] : sourcesIn(path);
    return entry.name.endsWith('.ts') ? [readFileSync(path, 'utf8')] : [];
  });
}

/** A test cannot run the suite that it is part of, or a whole benchmark. These need only exist. */
function callsOnlyOwnScripts({ language, code }) {
  const { scripts } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const exists = (line) =>
    line.startsWith('.ci/run') || /^npm (?:run )?(\S+)/.exec(line)?.[1] in scripts;
  return language === 'sh' && code.trim().split('\n').every(exists);
}

test('no code block is left without a test', () => {
  const sources = ['test', 'scripts'].flatMap((folder) => sourcesIn(join(root, folder))).join('');
  const claimed = Array.from(sources.matchAll(/\bsnippet\(\s*'([^']+)'/g), ([, name]) => name);
  const blocks = PAGES.flatMap((page) => readPage(page).blocks);
  const unclaimed = blocks
    .filter((block) => block.language !== 'text' && !callsOnlyOwnScripts(block))
    .map(({ name }) => name)
    .filter((name) => !(name in SETUPS) && !claimed.includes(name));
  expect(unclaimed).toEqual([]);
  // A claim by a suite that is seldom run must not go stale unnoticed.
  expect(claimed.filter((name) => !blocks.some((block) => block.name === name))).toEqual([]);
});
