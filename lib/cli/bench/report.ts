import { summarize } from '../../stats/summary';
import { describeSetting, type Setting } from '../setting';
import type { Entry, Run, Scenario } from './race';
import { rateOf } from './round';

/** With fewer samples, under ten frames lie beyond the P99, so it is marked as unreliable. */
export const SAMPLES_FOR_P99 = 1000;
const PUNCTUAL_MS = 0.05;

/** Users save this, so a change of meaning needs a new `version`. docs/cli.md describes it. */
export interface Report extends Setting {
  version: 1;
  scenario: Scenario;
  rows: Row[];
  /** The command's second run, in a working program. The two fields above are its idle run. */
  working?: Figures;
}

export type Figures = Pick<Report, 'scenario' | 'rows'>;
export type Row = ReturnType<typeof rowOf>;

/** Each interval's `time` is when it ended, on the clock of the contender's process. */
export function* intervalsOf({ rounds }: Entry, scenario: Scenario) {
  for (const [round, { stamps }] of rounds.entries()) {
    for (const [loop, times] of stamps.entries()) {
      const periodMs = 1000 / rateOf(scenario, loop);
      for (let n = 1; n < times.length; n++) {
        const time = times[n] as number;
        const intervalMs = time - (times[n - 1] as number);
        yield { round, loop, time, intervalMs, jitterMs: Math.abs(intervalMs - periodMs) };
      }
    }
  }
}

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

function otherWorkOf({ rounds }: Entry) {
  const waitsMs = rounds.flatMap(({ served }) => served?.waitsMs ?? []);
  const slices = sum(rounds.map(({ served }) => served?.slices ?? 0));
  return {
    sent: sum(rounds.map(({ sent = 0 }) => sent)),
    served: waitsMs.length,
    /** From a message's sending to the start of its handler. */
    waitMs: summarize(waitsMs),
    slicesPerSecond: (1000 * slices) / sum(rounds.map(({ wallMs }) => wallMs)),
  };
}

/** One contender's figures. docs/cli.md says what each field means. */
export function rowOf(entry: Entry, scenario: Scenario) {
  const jitters: number[] = [];
  const loops = Array.from({ length: scenario.loops }, () => ({ frames: 0, spanMs: 0 }));
  for (const { loop, intervalMs, jitterMs } of intervalsOf(entry, scenario)) {
    const totals = loops[loop] as (typeof loops)[number];
    totals.frames += 1;
    totals.spanMs += intervalMs;
    jitters.push(jitterMs);
  }
  const achieved = loops.map(({ frames, spanMs }) => (frames > 0 ? (1000 * frames) / spanMs : 0));
  const errors = achieved.map((fps, loop) => Math.abs(fps / rateOf(scenario, loop) - 1));
  const ifSampled = (value: number): number | null => (jitters.length > 0 ? value : null);
  const { contender, rounds, loopDelayP99Ms } = entry;
  return {
    id: contender.id,
    name: contender.name,
    blocks: contender.blocks,
    samples: jitters.length,
    fps: ifSampled(sum(achieved) / achieved.length),
    rateError: ifSampled(Math.max(...errors)),
    jitterMs: summarize(jitters),
    within50us: ifSampled(jitters.filter((ms) => ms <= PUNCTUAL_MS).length / jitters.length),
    cpuShare: sum(rounds.map(({ cpuMs }) => cpuMs)) / sum(rounds.map(({ wallMs }) => wallMs)),
    loopDelayP99Ms,
    priority: rounds[0]?.priority ?? null,
    ...(scenario.program && { otherWork: otherWorkOf(entry) }),
  };
}

export function figuresOf({ entries, scenario }: Run): Figures {
  return { scenario, rows: entries.map((entry) => rowOf(entry, scenario)) };
}

export function makeReport(entries: Entry[], scenario: Scenario): Report {
  return { version: 1, ...describeSetting(), ...figuresOf({ entries, scenario }) };
}
