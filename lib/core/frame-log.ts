import { checkInteger } from './check';
import type { Frame, MissCause } from './frame';
import { FrameWindow } from './frame-window';
import { type Summary, summarize } from './summary';

/** Plain JSON. The first three count since the last reset; the rest covers the window. */
export interface Stats {
  frames: number;
  skipped: number;
  /** Own work ran long; the thread was busy elsewhere; the OS woke it late. */
  misses: { overrun: number; blocked: number; wake: number };
  fps: number | null;
  /** 1000 / the p99 frame time. */
  low1Fps: number | null;
  /** 1000 / the p99.9 frame time. */
  lowPoint1Fps: number | null;
  /** The share of the window's time spent spinning. */
  spinShare: number | null;
  /** |frame time − period|. */
  jitterMs: Summary | null;
  latenessMs: Summary | null;
  frameTimeMs: Summary | null;
}

export function checkWindow(name: string, value: unknown = 4096): number {
  return checkInteger(name, value, 1, 10_000_000);
}

/** Counts frames, keeps the latest, and turns them into statistics. */
export class FrameLog {
  readonly #window: FrameWindow;
  readonly #misses = { overrun: 0, blocked: 0, wake: 0 };
  #frames = 0;
  #skipped = 0;

  constructor(readonly capacity: number) {
    this.#window = new FrameWindow(capacity);
  }

  /**
   * `periodMs` is 0 for an uncapped frame, which has neither jitter nor lateness, and Infinity
   * where only the period is unknown. A frame with no deadline has a lateness of NaN.
   */
  add(frame: Readonly<Frame>, periodMs: number, miss: MissCause | undefined, spunMs = 0): void {
    this.#frames += 1;
    this.#skipped += frame.skipped;
    if (miss) this.#misses[miss] += 1;
    const spinShare = frame.deltaMs > 0 ? Math.min(1, spunMs / frame.deltaMs) : 0;
    this.#window.add(frame, periodMs, spinShare);
  }

  history(): Frame[] {
    const frames: Frame[] = [];
    this.#window.forEach(({ periodMs: _period, spinShare: _spin, ...frame }) => {
      frames.push(frame);
    });
    return frames;
  }

  stats(): Stats {
    const frameTimes: number[] = [];
    const jitters: number[] = [];
    const latenesses: number[] = [];
    let spunMs = 0;
    let spanMs = 0;
    this.#window.forEach(({ slot, deltaMs, latenessMs, periodMs, spinShare }) => {
      if (periodMs > 0 && !Number.isNaN(latenessMs)) latenesses.push(latenessMs);
      // Slot 0 opens the grid, so no interval ends at it.
      if (slot === 0) return;
      frameTimes.push(deltaMs);
      if (periodMs > 0 && periodMs < Infinity) jitters.push(Math.abs(deltaMs - periodMs));
      spunMs += spinShare * deltaMs;
      spanMs += deltaMs;
    });
    const frameTimeMs = summarize(frameTimes);
    return {
      frames: this.#frames,
      skipped: this.#skipped,
      misses: { ...this.#misses },
      fps: toFps(frameTimeMs?.mean),
      low1Fps: toFps(frameTimeMs?.p99),
      lowPoint1Fps: toFps(frameTimeMs?.p999),
      spinShare: spanMs > 0 ? spunMs / spanMs : null,
      jitterMs: summarize(jitters),
      latenessMs: summarize(latenesses),
      frameTimeMs,
    };
  }
}

function toFps(frameTimeMs: number | undefined): number | null {
  return frameTimeMs ? 1000 / frameTimeMs : null;
}
