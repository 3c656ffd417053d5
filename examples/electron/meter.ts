import { FrameStats, now } from 'frame-pacer';
import type { LoopReading } from './protocol';

const PLOTTED_FRAMES = 288;

/** Measures any loop from inside its callback, so that both loops are judged alike. */
export class LoopMeter {
  readonly #periodMs: number;
  readonly #stats: FrameStats;
  readonly #recentMs: number[] = [];
  #last: number | undefined;

  constructor(fps: number) {
    this.#periodMs = 1000 / fps;
    this.#stats = new FrameStats({ periodMs: this.#periodMs, window: PLOTTED_FRAMES });
  }

  stamp(): void {
    const time = now();
    this.#stats.record(time);
    if (this.#last !== undefined) this.#recentMs.push(time - this.#last);
    if (this.#recentMs.length > PLOTTED_FRAMES) this.#recentMs.shift();
    this.#last = time;
  }

  read(): LoopReading {
    const { fps, frameTimeMs, jitterMs } = this.#stats.stats();
    return {
      periodMs: this.#periodMs,
      recentMs: this.#recentMs,
      fps,
      p99Ms: frameTimeMs?.p99,
      medianJitterMs: jitterMs?.p50,
    };
  }
}
