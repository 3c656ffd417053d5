// The least that a limiter could do: a few lines on the released addon, with no policy. They are
// floors for the cost of the real one.

import { AsyncResource } from 'node:async_hooks';
import type { Contender } from '../../dist/cli/bench/contenders';
import { loadFrom, RELEASED } from './paths';

/** The released addon's calls, whatever the present one's have become. */
interface Addon {
  now(): number;
  spinUntil(time: number): void;
  openLoopWaker(listener: () => void): boolean;
  openThreadWaker(listener: () => void): boolean;
  wakeAt(time: number): void;
  cancelWake(): void;
}

function openAddon(onWake: () => void): Addon {
  const loader = loadFrom<{ loadAddon(): { addon: Addon } }>(RELEASED, 'backend/addon.js');
  const { addon } = loader.loadAddon();
  if (!addon.openLoopWaker(onWake)) addon.openThreadWaker(onWake);
  return addon;
}

const MARGIN_MS = 0.2;

/** Wakes a fixed margin early, spins, and calls back. */
function singleLoop(): Contender {
  let addon: Addon;
  let onWake = (): void => {};
  return {
    id: 'trial',
    name: 'floor: wake, spin and call',
    blocks: false,
    oneLoopOnly: true,
    start(fps, frame) {
      addon ??= openAddon(() => onWake());
      const periodMs = 1000 / fps;
      let deadline = addon.now() + periodMs;
      onWake = () => {
        addon.spinUntil(deadline);
        frame();
        deadline += periodMs * Math.max(1, Math.floor((addon.now() - deadline) / periodMs));
        addon.wakeAt(deadline - MARGIN_MS);
      };
      addon.wakeAt(deadline - MARGIN_MS);
      return () => addon.cancelWake();
    },
  };
}

const BATCH_FRAMES = 64;
const [TIME, LATENESS, WORK, OVERSHOOT, FIELDS] = [0, 1, 2, 3, 4];

/** Takes the statistics of a batch of logged frames, and ranks its overshoots as a margin needs. */
function digest(log: Float64Array, overshoots: Float64Array, totals: Float64Array): void {
  for (let frame = 0; frame < BATCH_FRAMES; frame++) {
    const row = frame * FIELDS;
    overshoots[frame] = log[row + OVERSHOOT] as number;
    totals[LATENESS] = (totals[LATENESS] as number) + (log[row + LATENESS] as number);
    totals[WORK] = (totals[WORK] as number) + (log[row + WORK] as number);
  }
  totals[OVERSHOOT] = overshoots.sort()[BATCH_FRAMES - 2] as number;
}

/**
 * The floor above, and what a real frame cannot do without: a fresh object, an async scope, a
 * catch, a sample of the wake's overshoot and a log. It is one function, because each further one
 * that a frame calls has a cost on cold caches.
 */
function bareLoop(): Contender {
  let addon: Addon;
  let onWake = (): void => {};
  return {
    id: 'bare',
    name: 'bare loop: fixed 200 µs',
    blocks: false,
    oneLoopOnly: true,
    start(fps, callback: (frame: object) => void) {
      addon ??= openAddon(() => onWake());
      const periodMs = 1000 / fps;
      const scope = new AsyncResource('Trial');
      const log = new Float64Array(BATCH_FRAMES * FIELDS);
      const [overshoots, totals] = [new Float64Array(BATCH_FRAMES), new Float64Array(FIELDS)];
      let count = 0;
      let previous = addon.now();
      let deadline = previous + periodMs;
      onWake = () => {
        const wokeAt = addon.now();
        addon.spinUntil(deadline);
        const time = addon.now();
        const frame = { count, deadline, time, deltaMs: time - previous, lateMs: time - deadline };
        try {
          scope.runInAsyncScope(callback, undefined, frame);
        } catch (error) {
          process.nextTick(() => {
            throw error;
          });
        }
        const endedAt = addon.now();
        const row = (count++ % BATCH_FRAMES) * FIELDS;
        log[row + TIME] = time;
        log[row + LATENESS] = time - deadline;
        log[row + WORK] = endedAt - time;
        log[row + OVERSHOOT] = wokeAt - (deadline - MARGIN_MS);
        if (count % BATCH_FRAMES === 0) digest(log, overshoots, totals);
        previous = time;
        deadline += periodMs * Math.max(1, Math.floor((endedAt - deadline) / periodMs));
        addon.wakeAt(deadline - MARGIN_MS);
      };
      addon.wakeAt(deadline - MARGIN_MS);
      return () => addon.cancelWake();
    },
  };
}

const MOST_LOOPS = 2 ** 15;
const WAKE_GAP_MS = 0.5;
const LOGGED_FRAMES = 64;

interface Loop {
  periodMs: number;
  callback(frame: object): void;
  scope: AsyncResource;
  count: number;
  lateness: Float64Array;
}

/**
 * A heap in typed arrays, wakes at least WAKE_GAP_MS apart, and no spin. Each frame gets what a
 * real one cannot do without: a fresh object, an async scope and one logged number.
 */
class ManyLoops {
  readonly #addon = openAddon(() => this.#runDue());
  readonly #loops: Loop[] = [];
  readonly #deadlines = new Float64Array(MOST_LOOPS);
  readonly #owners = new Uint32Array(MOST_LOOPS);

  add(fps: number, callback: Loop['callback']): void {
    const periodMs = 1000 / fps;
    const [scope, lateness] = [new AsyncResource('Trial'), new Float64Array(LOGGED_FRAMES)];
    const owner = this.#loops.push({ periodMs, callback, scope, count: 0, lateness }) - 1;
    const deadline = this.#addon.now() + periodMs;
    let at = owner;
    for (; at > 0 && this.#deadlineAt((at - 1) >> 1) > deadline; at = (at - 1) >> 1) {
      this.#move((at - 1) >> 1, at);
    }
    this.#put(at, deadline, owner);
    if (at === 0) this.#addon.wakeAt(deadline);
  }

  clear(): void {
    this.#loops.length = 0;
    this.#addon.cancelWake();
  }

  #runDue(): void {
    const wokeAt = this.#addon.now();
    while (this.#deadlineAt(0) <= wokeAt) {
      const deadline = this.#deadlineAt(0);
      const owner = this.#owners[0] as number;
      const loop = this.#loops[owner] as Loop;
      const time = this.#addon.now();
      loop.lateness[loop.count++ % LOGGED_FRAMES] = time - deadline;
      loop.scope.runInAsyncScope(loop.callback, undefined, { count: loop.count, deadline, time });
      const slots = Math.max(1, Math.floor((time - deadline) / loop.periodMs));
      this.#replaceFirst(deadline + slots * loop.periodMs, owner);
    }
    this.#addon.wakeAt(Math.max(this.#deadlineAt(0), wokeAt + WAKE_GAP_MS));
  }

  #replaceFirst(deadline: number, owner: number): void {
    const size = this.#loops.length;
    let at = 0;
    for (let child = 1; child < size; child = 2 * at + 1) {
      if (child + 1 < size && this.#deadlineAt(child + 1) < this.#deadlineAt(child)) child++;
      if (this.#deadlineAt(child) >= deadline) break;
      this.#move(child, at);
      at = child;
    }
    this.#put(at, deadline, owner);
  }

  #deadlineAt(at: number): number {
    return this.#deadlines[at] as number;
  }

  #move(from: number, to: number): void {
    this.#put(to, this.#deadlineAt(from), this.#owners[from] as number);
  }

  #put(at: number, deadline: number, owner: number): void {
    this.#deadlines[at] = deadline;
    this.#owners[at] = owner;
  }
}

function manyLoops(): Contender {
  let loops: ManyLoops;
  return {
    id: 'trial-many',
    name: 'trial: one heap, no policy',
    blocks: false,
    start(fps, frame) {
      loops ??= new ManyLoops();
      loops.add(fps, frame);
      // A round stops all of its loops together.
      return () => loops.clear();
    },
  };
}

export const TRIALS = [singleLoop(), bareLoop(), manyLoops()];
