import { END, type Evidence, FRAME, REAL_TIME } from '../evidence';
import { seconds } from './words';

/** A program may take this long to end after its last frame, or this many periods. */
const LEAST_MS = 1000;
const LEAST_PERIODS = 3;

/** Says so if a thread's frames stopped coming. A frozen program has no late frame to show for it. */
export function silenceOf({ stored, endMs }: Evidence, threadLabel: string): string[] {
  let row = stored.length - 1;
  while (row >= 0 && stored.tag(row).base !== REAL_TIME) row -= 1;
  if (row < 0) return [];
  const silentMs = endMs - stored.get(row, END);
  const periodMs = stored.get(row, FRAME.periodMs) * stored.get(row, FRAME.scale);
  if (!(silentMs > Math.max(LEAST_MS, LEAST_PERIODS * periodMs))) return [];
  const where = threadLabel && ` in ${threadLabel}`;
  return [
    `No frame ran${where} for the last ${seconds(silentMs)}: the loops were stopped or paused, or the program was stuck.`,
  ];
}
