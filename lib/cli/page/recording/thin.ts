// Picks the few points that look the same as all of them, at the chart's size and zoom.

import type { Point } from 'chart.js';
import type { Frame } from './data';

export interface View {
  from: number;
  to: number;
  columns: number;
}

const GAP = { x: NaN, y: NaN };

/** How many of these frames, which are in order of time, lie before `x`. */
export function countBefore(frames: Frame[], x: number): number {
  let [low, high] = [0, frames.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((frames[middle] as Frame).x < x) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Each column's shortest and longest frame, so that no spike is lost, and a break at each gap. */
export function thinLine(
  frames: Frame[],
  { from, to, columns }: View,
  isGap: (a: Frame, b: Frame) => boolean,
): Point[] {
  const points: Point[] = [];
  const width = (to - from) / columns;
  // One frame beyond each edge carries the line out of the chart.
  const end = Math.min(frames.length, countBefore(frames, to) + 1);
  for (let at = Math.max(0, countBefore(frames, from) - 1); at < end; ) {
    let shortest = frames[at] as Frame;
    let longest = shortest;
    if (points.length > 0 && isGap(frames[at - 1] as Frame, shortest)) points.push(GAP);
    const edge = from + width * (Math.floor((shortest.x - from) / width) + 1);
    for (at++; at < end && (frames[at] as Frame).x < edge; at++) {
      const frame = frames[at] as Frame;
      if (frame.y < shortest.y) shortest = frame;
      if (frame.y > longest.y) longest = frame;
    }
    if (shortest === longest) points.push(shortest);
    else points.push(...(shortest.x < longest.x ? [shortest, longest] : [longest, shortest]));
  }
  return points;
}

/** The worst miss of each column. */
export function thinMarks(misses: Frame[], { from, to, columns }: View): Frame[] {
  const worst: Frame[] = [];
  for (let at = countBefore(misses, from); at < misses.length; at++) {
    const miss = misses[at] as Frame;
    if (miss.x > to) break;
    const column = Math.floor((columns * (miss.x - from)) / (to - from));
    if (miss.latenessMs > (worst[column]?.latenessMs ?? -1)) worst[column] = miss;
  }
  return worst.filter(Boolean);
}
