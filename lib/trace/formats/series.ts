import type { ExplainedFrame, Explanation } from '../explain/frames';

const rounded = (value: number): number => Number(value.toFixed(4));

/**
 * One loop's frame times, thinned for a chart. Each stretch of time keeps its shortest and its
 * longest frame, so that no spike is lost, and its worst miss of each kind.
 */
export class Series {
  readonly #stretchMs: number;
  /** For each stretch: the time and length of the shortest frame, then those of the longest. */
  readonly #extremes = new Map<number, [number, number, number, number]>();
  readonly #misses = new Map<string, { atMs: number; frame: ExplainedFrame }>();

  constructor(stretchMs: number) {
    this.#stretchMs = stretchMs || 1;
  }

  add(atMs: number, frame: ExplainedFrame): void {
    const { deltaMs, miss } = frame;
    const stretch = Math.floor(atMs / this.#stretchMs);
    const kept = this.#extremes.get(stretch);
    if (!kept) this.#extremes.set(stretch, [atMs, deltaMs, atMs, deltaMs]);
    else if (deltaMs < kept[1]) [kept[0], kept[1]] = [atMs, deltaMs];
    else if (deltaMs > kept[3]) [kept[2], kept[3]] = [atMs, deltaMs];
    if (!miss) return;
    const key = `${stretch} ${miss.culprit.kind}`;
    const worstMs = this.#misses.get(key)?.frame.miss?.latenessMs ?? -1;
    if (miss.latenessMs > worstMs) this.#misses.set(key, { atMs, frame });
  }

  /** Seconds and milliseconds, in order of time. */
  *points(): Generator<[x: number, y: number]> {
    for (const [shortAt, shortMs, longAt, longMs] of this.#extremes.values()) {
      const shortest: [number, number] = [rounded(shortAt / 1000), rounded(shortMs)];
      const longest: [number, number] = [rounded(longAt / 1000), rounded(longMs)];
      if (shortMs === longMs) yield shortest;
      else yield* shortAt < longAt ? [shortest, longest] : [longest, shortest];
    }
  }

  *misses(): Generator<{ x: number; y: number; count: number; miss: Explanation }> {
    for (const { atMs, frame } of this.#misses.values()) {
      const { deltaMs, count, miss } = frame;
      yield { x: rounded(atMs / 1000), y: rounded(deltaMs), count, miss: miss as Explanation };
    }
  }
}
