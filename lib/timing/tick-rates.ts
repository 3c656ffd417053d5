import { checkChoice, checkNumber, checkOptions } from '../base/check';
import { typeError } from '../base/errors';
import { parseFiniteRate, parseRate, type Rate } from '../schedule/rate';

const GAME_MODES = ['campaign', 'challenge', 'skirmish', 'multiplayer'] as const;

export type GameMode = (typeof GAME_MODES)[number];

/**
 * A preset for a strategy game. Scripted modes keep the 30 Hz that they were authored for. The
 * others take `requested` if it is from 30 to 120, and 70 if not.
 */
export function resolveTickRate(options: {
  mode: GameMode;
  requested?: number | null | undefined;
}): number {
  const { mode } = checkOptions(options, ['mode', 'requested']);
  checkChoice('mode', mode, GAME_MODES);
  const requested = options.requested ?? NaN;
  if (typeof requested !== 'number') throw typeError('requested', 'a number', requested);
  if (mode === 'campaign' || mode === 'challenge') return 30;
  return requested >= 30 && requested <= 120 ? requested : 70;
}

/** Converts a count of frames authored at one rate to another. A positive count stays positive. */
export function scaleFrames(frames: number, rates: { from: Rate; to: Rate }): number {
  checkNumber('frames', frames, 0);
  checkOptions(rates, ['from', 'to']);
  const from = parseFiniteRate('from', rates.from).fps;
  const to = parseRate('to', rates.to).fps;
  if (to === Infinity || frames === 0) return frames;
  return Math.max(1, Math.round((frames * to) / from));
}
