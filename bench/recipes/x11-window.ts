// The X11 recipe against a loop that draws whenever the last frame has been shown, under Xvfb.

import { now, sleep, systemClock } from 'frame-pacer';
import { animate } from '../../examples/recipes/x11-window/animate';
import { openWindow, type PresentWindow } from '../../examples/recipes/x11-window/window';
import { startXvfb } from '../../scripts/support/xvfb';
import { seeded } from '../../test/support/random';
import type { Comparison } from './comparison';

const REFRESH_MS = 1000 / 60;
const ROUNDS = 3;
const ROUND_MS = 3000;
/** The least and the most work of a frame. */
const SCENES = { '3 ms': [3, 3], '5 to 12 ms': [5, 12], '12 to 22 ms': [12, 22] } as const;

/** Returns a function that stops it. */
type Contender = (window: PresentWindow, scene: () => void) => () => unknown;

const byHand: Contender = (window, scene) => {
  const start = now();
  let running = true;
  const draw = (id: number): void => {
    const worldMs = now() - start;
    scene();
    window.present(id, worldMs, 0);
  };
  window.onShown = ({ id }) => running && draw(id + 1);
  draw(1);
  return () => {
    running = false;
  };
};

const recipe: Contender = (window, scene) => {
  const { loop } = animate(window, scene, systemClock);
  return () => loop.stop();
};

/** The animation error of each frame that reached the screen, by the server's count of vblanks. */
async function errorsOf(contender: Contender, display: string, scene: () => void) {
  using real = await openWindow(display);
  const drawn = new Map<number, number>();
  const onScreen = new Map<number, number>();
  const window: PresentWindow = {
    present(id, worldMs, vblank) {
      drawn.set(id, worldMs);
      real.present(id, worldMs, vblank);
    },
    onShown() {},
  };
  real.onShown = (shown) => {
    // Of two frames for one vblank, the later replaces the earlier.
    onScreen.set(shown.vblank, drawn.get(shown.id) as number);
    window.onShown(shown);
  };
  const stop = contender(window, scene);
  await sleep(ROUND_MS);
  await stop();
  const lags = [...onScreen].map(([vblank, worldMs]) => vblank * REFRESH_MS - worldMs);
  return lags.slice(1).map((lagMs, n) => Math.abs(lagMs - (lags[n] as number)));
}

export const compare: Comparison = async () => {
  using server = await startXvfb();
  const table = [['Scene', 'Loop', 'fps', 'Mean animation error', 'Frames over 1 ms off']];
  for (const [name, [leastMs, mostMs]] of Object.entries(SCENES)) {
    const runs = [
      { label: 'The recipe', contender: recipe, errors: [] as number[] },
      { label: 'By hand', contender: byHand, errors: [] as number[] },
    ];
    for (let round = 1; round <= ROUNDS; round++) {
      for (const { contender, errors } of runs) {
        const random = seeded(round);
        const scene = (): void => {
          for (const end = now() + leastMs + random() * (mostMs - leastMs); now() < end; );
        };
        errors.push(...(await errorsOf(contender, server.display, scene)));
      }
    }
    for (const { label, errors } of runs) {
      const fps = (errors.length * 1000) / (ROUNDS * ROUND_MS);
      const meanMs = errors.reduce((sum, ms) => sum + ms, 0) / errors.length;
      const off = (100 * errors.filter((ms) => ms > 1).length) / errors.length;
      table.push([name, label, fps.toFixed(1), `${meanMs.toFixed(2)} ms`, `${off.toFixed(1)}%`]);
    }
  }
  const title = `An X11 window under Xvfb, in real time: ${ROUNDS} rounds of ${ROUND_MS / 1000} s`;
  return [{ title, table, verdicts: [] }];
};
