import { microseconds } from '../../dist/cli/table';
import { builds, runProbe } from './builds';
import type { Options } from './options';
import type { Outcome } from './outcome';
import { type Measured, mean, pairedRatio } from './paired';
import { notJudged } from './targets';

const MOST_OF_RELEASED = 0.2;

export function compareStatsCost({ against, short, rounds = short ? 4 : 10 }: Options): Outcome {
  const turns = builds(against).map((build) => ({ ...build, times: [] as number[] }));
  for (let round = 0; round < rounds; round++) {
    for (const { checkout, times } of turns) times.push(runProbe('stats', checkout));
  }
  const costsMs = Object.fromEntries(
    turns.map(({ name, times }) => [name, { overall: mean(times), rounds: times }]),
  );
  const versus = (rival: string) => {
    const theirs = costsMs[rival];
    if (!theirs) return undefined;
    const { value, text } = pairedRatio(costsMs['frame-pacer'] as Measured, theirs);
    return { value, text: `stats() costs ${text} times ${rival}'s` };
  };
  const [released, other] = [versus('released'), versus('against')];
  const data = { version: 1 as const, costsMs };
  return {
    conditions:
      'CPU time of the median call on a full default window, with new frames for each call',
    table: [
      ['', 'stats(), µs'],
      ...turns.map(({ name, times }) => [name, microseconds(mean(times))]),
    ],
    verdicts: [
      released
        ? {
            met: released.value <= MOST_OF_RELEASED,
            text: `${released.text} (at most ${MOST_OF_RELEASED})`,
          }
        : notJudged(['released']),
    ],
    remarks: other ? [other.text] : [],
    data,
  };
}
