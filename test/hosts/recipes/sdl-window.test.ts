// Needs an X display and SDL's addon, which scripts/suites/sdl.ts provides.

import { execFileSync } from 'node:child_process';
import { setTimeout as delay } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { runRecipe } from './run-recipe';

const SQUARE = Buffer.from('ffb000ffb000', 'hex');

const capture = (output) => execFileSync('import', ['-window', 'root', '-depth', '8', output]);
/** Where the square's first pixel is on the screen, or -1. */
const findSquare = () => capture('rgb:-').indexOf(SQUARE);
const until = (condition) => vi.waitUntil(condition, { timeout: 20_000, interval: 200 });

test('the square moves on the screen, and Escape ends the program', async () => {
  const running = runRecipe('sdl-window.ts');
  await Promise.race([running, until(() => findSquare() >= 0)]);
  const first = findSquare();
  await until(() => ![first, -1].includes(findSquare()));
  await delay(2000);
  capture('.cache/sdl-window.png');

  execFileSync('xdotool', ['mousemove', '100', '100', 'key', 'Escape']);
  const stats = JSON.parse(await running);
  expect(stats.frames).toBeGreaterThan(10);
  expect(stats.frameTimeMs.mean).toBeGreaterThan(8);
});
