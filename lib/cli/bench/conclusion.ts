import { microseconds, percent } from '../table';
import { isOurs } from './contenders';
import type { Row } from './report';

const medianOf = (row: Row): number => row.jitterMs?.p50 ?? Infinity;

function figures({ jitterMs, cpuShare, within50us, otherWork }: Row): string {
  const cost = `for ${percent(cpuShare)}`;
  if (!otherWork) return `${microseconds(jitterMs?.p50 ?? NaN)} µs ${cost}`;
  return `${percent(within50us ?? 0)} ${cost}`;
}

/** Compares frame-pacer's first row with the best rival of its kind: blocking, or not. */
export function conclusion(rows: Row[]): string {
  const timed = rows.filter((row) => row.jitterMs);
  const ours = timed.find(isOurs) ?? timed[0];
  if (!ours) return 'No row ran for long enough to measure its jitter.';
  const [rival] = timed
    .filter((row) => row !== ours && !isOurs(row) && row.blocks === ours.blocks)
    .sort((a, b) => medianOf(a) - medianOf(b));
  const measure = ours.otherWork ? 'a share of frames within 50 µs' : 'a median jitter';
  const own = `“${ours.name}” had ${measure} of ${figures(ours)} of a core`;
  if (!rival) return `${own}.`;
  const kind = ours.blocks ? 'also blocks' : 'also leaves the event loop free';
  return `${own}, against ${figures(rival)} with “${rival.name}”, the most precise rival that ${kind}.`;
}
