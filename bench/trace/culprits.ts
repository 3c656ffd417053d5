// Injects stalls of known causes, and counts how often the recording names the right one.

import { execFileSync } from 'node:child_process';
import { setTimeout as delay } from 'node:timers/promises';
import { FrameLimiter, now } from 'frame-pacer';
import { type Miss, recordFrames } from 'frame-pacer/trace';
import { askParent, burn, collectGarbage, printTable, quantile } from './support';

const ROUNDS = 25;
const FPS = 120;
const REST_MS = 25;

// Each has a loop of its own, because the profile names the innermost function.
function ownWork(ms: number): void {
  for (const end = now() + ms; now() < end; );
}
function otherLoopWork(ms: number): void {
  for (const end = now() + ms; now() < end; );
}
function slowHandler(ms: number): void {
  for (const end = now() + ms; now() < end; );
}
function runChild(ms: number): void {
  if (process.platform === 'win32') execFileSync(process.execPath, ['-e', '']);
  else execFileSync('sleep', [(ms / 1000).toFixed(3)]);
}

/** A loop with some work of its own, and a way to add a stall to its next frame. */
function busyLoop(name: string, fps: number) {
  let extra: (() => void) | undefined;
  const limiter = new FrameLimiter({ fps, name }).start(() => {
    burn(1);
    extra?.();
    extra = undefined;
  });
  const inNextFrame = (stall: () => void): Promise<void> =>
    new Promise((resolve) => {
      extra = () => resolve(stall());
    });
  return { limiter, inNextFrame };
}

type Loops = Record<'watched' | 'other', ReturnType<typeof busyLoop>>;
interface Stall {
  inject(ms: number, loops: Loops): unknown;
  /** What the culprit must hold. `function` counts only with `profile`. */
  expected: Record<string, unknown>;
}

const STALLS: Record<string, Stall> = {
  'Its own work': {
    inject: (ms, { watched }) => watched.inNextFrame(() => ownWork(ms)),
    expected: { kind: 'work', function: 'ownWork' },
  },
  'Another loop': {
    inject: (ms, { other }) => other.inNextFrame(() => otherLoopWork(ms)),
    expected: { kind: 'loop', name: 'other', function: 'otherLoopWork' },
  },
  'A full collection': { inject: collectGarbage, expected: { kind: 'gc', collection: 'major' } },
  'A full collection in its frame': {
    inject: (_ms, { watched }) => watched.inNextFrame(collectGarbage),
    expected: { kind: 'gc', collection: 'major' },
  },
  'A slow handler': { inject: slowHandler, expected: { kind: 'code', function: 'slowHandler' } },
  'A blocking child process': {
    inject: runChild,
    expected: { kind: 'code', function: 'runChild' },
  },
  ...(process.platform !== 'win32' && {
    SIGSTOP: { inject: (ms: number) => askParent({ stopMs: ms }), expected: { kind: 'os' } },
  }),
};

interface Trial {
  name: string;
  from: number;
  to: number;
  /** The watched loop's latest frame of those that the stall could have delayed. */
  worst?: Miss | undefined;
}

async function runTrials(profile: boolean): Promise<Trial[]> {
  const recording = recordFrames({ profile });
  const loops = { watched: busyLoop('watched', FPS), other: busyLoop('other', 50) };
  const trials: Trial[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, { inject }] of Object.entries(STALLS)) {
      await delay(REST_MS + Math.random() * 10);
      const from = now();
      await inject(20 + Math.random() * 20, loops);
      trials.push({ name, from, to: now() });
    }
  }
  await delay(REST_MS);
  await Promise.all([loops.watched.limiter.stop(), loops.other.limiter.stop(), recording.stop()]);
  const misses = recording.misses().filter(({ name }) => name === 'watched');
  return trials.map((trial) => ({
    ...trial,
    worst: misses.find(({ time, latenessMs }) => time > trial.from && time - latenessMs < trial.to),
  }));
}

/** A stall with no miss counts as wrong. */
function score(trials: Trial[], name: string, withFunction: boolean): string {
  const { expected } = STALLS[name] as Stall;
  if (withFunction && !expected.function) return '';
  const keys = Object.keys(expected).filter((key) => withFunction || key !== 'function');
  const right = trials.filter(({ name: stall, worst }) => {
    const culprit: Record<string, unknown> = { ...worst?.culprit };
    return stall === name && keys.every((key) => culprit[key] === expected[key]);
  });
  return `${right.length} of ${ROUNDS}`;
}

/** Grows the heap until a full collection is as long as the other stalls. */
function makeBallast(): object[] {
  const ballast: object[] = [];
  const collectionMs = (): number => {
    const began = now();
    collectGarbage();
    return now() - began;
  };
  while (Math.min(collectionMs(), collectionMs()) < 25) {
    for (let index = 0; index < 100_000; index++) ballast.push({ index, next: {} });
  }
  return ballast;
}

async function main(): Promise<void> {
  const ballast = makeBallast();
  const plain = await runTrials(false);
  const profiled = await runTrials(true);
  const rows = Object.keys(STALLS).map((name) => {
    const lateness = plain.flatMap((trial) =>
      trial.name === name ? [trial.worst?.latenessMs ?? 0] : [],
    );
    return [
      name,
      quantile(lateness, 0.5).toFixed(0),
      score(plain, name, false),
      score(profiled, name, false),
      score(profiled, name, true),
    ];
  });
  printTable(
    'Culprits',
    `Stalls of 20 to 40 ms, at random phases, beside loops at ${FPS} and 50 fps with 1 ms of work ` +
      `each. The heap holds ${2 * ballast.length} objects.`,
    [
      ['Stall', 'Median lateness, ms', 'Right culprit', 'With `profile`', 'Right function'],
      ...rows,
    ],
  );
}

main();
