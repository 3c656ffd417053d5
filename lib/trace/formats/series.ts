// Chooses the frames that go into a page. It is all of them, unless a browser would choke on so many.

import type { Loop } from '../evidence';
import type { ExplainedFrame } from '../explain/frames';
import { Largest } from '../explain/largest';

type Frames = Iterable<ExplainedFrame | undefined>;

const LIMITS = {
  /** A recording of up to this many frames is not thinned. */
  frames: 300_000,
  /** A larger one keeps this many of its worst misses, and for fewer, the frames around them. */
  misses: 100_000,
  missesWithNeighbours: 5000,
  /** The rest are cut into this many stretches, and each keeps its shortest and longest frame. */
  stretches: 20_000,
};
const NEIGHBOURS = 10;

interface Track {
  /** The latest frames that were left out, which a miss may yet need as its neighbours. */
  recent: ExplainedFrame[];
  /** How many more frames follow a miss closely enough to be kept. */
  owed: number;
  seen: number;
  shortest?: ExplainedFrame | undefined;
  longest?: ExplainedFrame | undefined;
}

/** `walk` gives all the recording's `count` frames, afresh at each call. */
export function seriesOf(count: number, walk: () => Frames, limits = LIMITS) {
  if (count <= limits.frames) return { frames: walk(), longestStep: 1, notes: [] };
  const stretch = Math.ceil(count / limits.stretches);
  const note = `${count} frames are too many for a page. It has up to ${limits.misses} of the worst misses, the frames around up to ${limits.missesWithNeighbours} of those, and an outline of the rest. A .csv or .json file has them all.`;
  return { frames: thinned(walk, stretch, limits), longestStep: 2 * stretch, notes: [note] };
}

/** Yields the chosen frames, a few of them twice, and `undefined` for a step that has none. */
function* thinned(walk: () => Frames, stretch: number, limits: typeof LIMITS): Frames {
  const [kept, withNeighbours] = [
    new Largest(limits.misses),
    new Largest(limits.missesWithNeighbours),
  ];
  for (const frame of walk()) {
    if (frame?.miss) for (const worst of [kept, withNeighbours]) worst.add(frame.miss.latenessMs);
    yield;
  }
  const [isKept, hasNeighbours] = [kept.isKept(), withNeighbours.isKept()];
  const tracks = new Map<Loop, Track>();
  for (const frame of walk()) {
    yield;
    if (!frame) continue;
    const lateMs = frame.miss?.latenessMs ?? NaN;
    const track = tracks.get(frame.loop) ?? { recent: [], owed: 0, seen: 0 };
    tracks.set(frame.loop, track);
    if (hasNeighbours(lateMs)) {
      yield* track.recent.splice(0);
      track.owed = NEIGHBOURS + 1;
    }
    const isOwed = track.owed-- > 0;
    if (isKept(lateMs) || isOwed) yield frame;
    else if (track.recent.push(frame) > NEIGHBOURS) track.recent.shift();

    if (frame.deltaMs < (track.shortest?.deltaMs ?? Infinity)) track.shortest = frame;
    if (frame.deltaMs > (track.longest?.deltaMs ?? -1)) track.longest = frame;
    if (++track.seen % stretch > 0) continue;
    yield* [track.shortest, track.longest];
    track.shortest = track.longest = undefined;
  }
  for (const { shortest, longest } of tracks.values()) yield* [shortest, longest];
}
