import { microseconds, percent } from '../table';
import type { Report, Row } from './report';

const medianOf = (row: Row): number => row.jitterMs?.p50 ?? Infinity;
const figures = (row: Row): string =>
  `${microseconds(medianOf(row))} µs for ${percent(row.cpuShare)}`;

/** Sets frame-pacer's first row against its closest rival. One that blocks is no match for one that does not. */
export function conclusion({ rows }: Pick<Report, 'rows'>): string {
  const isOurs = (row: Row): boolean => row.name.startsWith('frame-pacer');
  const timed = rows.filter((row) => row.jitterMs);
  const ours = timed.find(isOurs) ?? timed[0];
  if (!ours) return 'No row ran for long enough to measure its jitter.';
  const [rival] = timed
    .filter((row) => row !== ours && !isOurs(row) && row.blocks === ours.blocks)
    .sort((a, b) => medianOf(a) - medianOf(b));
  const own = `“${ours.name}” had a median jitter of ${figures(ours)} of a core`;
  if (!rival) return `${own}.`;
  const kind = ours.blocks ? 'also blocks' : 'also leaves the event loop free';
  return `${own}, against ${figures(rival)} with “${rival.name}”, the most precise rival that ${kind}.`;
}
