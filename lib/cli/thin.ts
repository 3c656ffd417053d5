export type Point = { x: number; y: number };

/**
 * Picks the few points that look the same as all of them: the lowest and the highest in each
 * column of this width, so that no spike is lost. The points are in order of `x`.
 */
export function thin<P extends Point>(points: P[], columnWidth: number): P[] {
  const columns = new Map<number, [lowest: P, highest: P]>();
  for (const point of points) {
    const index = Math.floor(point.x / columnWidth);
    const column = columns.get(index);
    if (!column) columns.set(index, [point, point]);
    else if (point.y < column[0].y) column[0] = point;
    else if (point.y > column[1].y) column[1] = point;
  }
  return [...new Set([...columns.values()].flat())].sort((a, b) => a.x - b.x);
}
