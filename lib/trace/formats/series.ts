// Chooses the frames that go into a page. It is all of them, unless a browser would choke on so many.

import type { Loop } from '../evidence';
import type { ExplainedFrame } from '../explain/frames';

const LIMITS = {
  /** A recording of up to this many frames is not thinned. */
  frames: 300_000,
  /** In a larger one: the worst misses that are kept, and those that keep their neighbours too. */
  misses: 100_000,
  missesWithNeighbours: 5000,
  /** The other frames are cut into this many stretches, of which the shortest and longest stay. */
  stretches: 20_000,
};
const NEIGHBOURS = 10;

/** Steps of 1%, which rank any number of misses without a sort that would hold the thread. */
const gradeOf = (latenessMs: number): number => Math.round(100 * Math.log(latenessMs));

/** Returns a test that says yes to the worst `most` misses, if it is asked once about each. */
function worstOf(grades: Map<number, number>, most: number): (frame: ExplainedFrame) => boolean {
  let [least, room] = [-Infinity, most];
  for (const [grade, count] of [...grades].sort(([a], [b]) => b - a)) {
    least = grade;
    if (count >= room) break;
    room -= count;
  }
  return ({ miss }) => {
    const grade = miss ? gradeOf(miss.latenessMs) : NaN;
    return grade > least || (grade === least && room-- > 0);
  };
}

interface Track {
  /** The latest frames that were left out, which a miss may yet need as its neighbours. */
  recent: ExplainedFrame[];
  /** How many more frames follow a miss closely enough to be kept. */
  owed: number;
  seen: number;
  shortest?: ExplainedFrame | undefined;
  longest?: ExplainedFrame | undefined;
}

/** Give it every frame twice: first to `count`, and then to `pick`. */
export class Series {
  readonly #grades = new Map<number, number>();
  #frames = 0;
  #misses = 0;

  constructor(private readonly limits = LIMITS) {}

  count({ miss }: ExplainedFrame): void {
    this.#frames += 1;
    if (!miss) return;
    this.#misses += 1;
    const grade = gradeOf(miss.latenessMs);
    this.#grades.set(grade, (this.#grades.get(grade) ?? 0) + 1);
  }

  /** The frames of one loop in a stretch. It is 0 if nothing is thinned. */
  get #stretch(): number {
    const { frames, stretches } = this.limits;
    return this.#frames > frames ? Math.ceil(this.#frames / stretches) : 0;
  }

  /** The most by which the counts of two frames that follow each other in the page can differ. */
  get longestStep(): number {
    return 2 * this.#stretch || 1;
  }

  notes(): string[] {
    if (!this.#stretch) return [];
    const { misses, missesWithNeighbours } = this.limits;
    const worst = (most: number): string =>
      this.#misses > most ? `the worst ${most} misses` : 'every miss';
    return [
      `${this.#frames} frames are too many for a page. It has ${worst(misses)}, the frames around ` +
        `${worst(missesWithNeighbours)}, and an outline of the rest. A .csv or .json file has them all.`,
    ];
  }

  /** Yields the chosen frames, a few of them twice, and `undefined` for a step that has none. */
  *pick(frames: Iterable<ExplainedFrame | undefined>): Generator<ExplainedFrame | undefined> {
    const stretch = this.#stretch;
    if (!stretch) return yield* frames;
    const isKept = worstOf(this.#grades, this.limits.misses);
    const hasNeighbours = worstOf(this.#grades, this.limits.missesWithNeighbours);
    const tracks = new Map<Loop, Track>();
    for (const frame of frames) {
      yield;
      if (!frame) continue;
      const track = tracks.get(frame.loop) ?? { recent: [], owed: 0, seen: 0 };
      tracks.set(frame.loop, track);
      if (hasNeighbours(frame)) {
        yield* track.recent.splice(0);
        track.owed = NEIGHBOURS + 1;
      }
      const isOwed = track.owed-- > 0;
      if (isKept(frame) || isOwed) yield frame;
      else if (track.recent.push(frame) > NEIGHBOURS) track.recent.shift();

      if (frame.deltaMs < (track.shortest?.deltaMs ?? Infinity)) track.shortest = frame;
      if (frame.deltaMs > (track.longest?.deltaMs ?? -1)) track.longest = frame;
      if (++track.seen % stretch > 0) continue;
      yield* [track.shortest, track.longest];
      track.shortest = track.longest = undefined;
    }
    for (const { shortest, longest } of tracks.values()) yield* [shortest, longest];
  }
}
