import type { World } from '../game';
import type { Snapshot } from '../protocol';

const KEPT = 64;
/** A ball that moves further than this between two snapshots was put back on the paddle. */
const JUMP_PX = 80;

/** The latest snapshots, on this page's clock. */
export class Timeline {
  readonly #entries: { snapshot: Snapshot; delayMs: number }[] = [];

  add(snapshot: Snapshot): void {
    this.#entries.push({ snapshot, delayMs: performance.now() - snapshot.time });
    if (this.#entries.length > KEPT) this.#entries.shift();
  }

  /** The world at a `performance.now()` time, blended from the snapshots on either side. */
  worldAt(pageTime: number): World | undefined {
    // The quickest delivery is the best measure of the offset between the two processes' clocks.
    const time = pageTime - Math.min(...this.#entries.map((entry) => entry.delayMs));
    const index = this.#entries.findIndex((entry) => entry.snapshot.time > time);
    const from = this.#entries[index - 1]?.snapshot;
    const to = this.#entries.at(index)?.snapshot;
    if (!from || !to) return to?.world;
    return blend(from.world, to.world, (time - from.time) / (to.time - from.time));
  }
}

function blend(from: World, to: World, alpha: number): World {
  if (Math.hypot(to.ball.x - from.ball.x, to.ball.y - from.ball.y) > JUMP_PX) return from;
  const mix = (a: number, b: number): number => a + (b - a) * alpha;
  const ball = { ...from.ball, x: mix(from.ball.x, to.ball.x), y: mix(from.ball.y, to.ball.y) };
  return { ...from, ball, paddleX: mix(from.paddleX, to.paddleX) };
}
