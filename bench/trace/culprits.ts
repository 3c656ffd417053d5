// Injects stalls of known causes, and counts how often the recording names the right one.

import { execFileSync, spawn } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { cpuUsage } from 'node:process';
import { setTimeout as delay } from 'node:timers/promises';
import { FrameLimiter, now } from 'frame-pacer';
import { type Miss, recordFrames } from 'frame-pacer/trace';
import { askParent, burn, collectGarbage, printTable } from './support';

const ROUNDS = 24;
const FPS = 120;
const REST_MS = 25;
const BUSY_PER_CORE = 2;

const sum = ({ user, system }: NodeJS.CpuUsage): number => (user + system) / 1000;

// Each has a loop of its own, because the profile names the innermost function. They use a
// fixed amount of CPU, so a busy machine makes them longer, never lighter.
function ownWork(ms: number): void {
  for (const from = cpuUsage(); sum(cpuUsage(from)) < ms; );
}
function otherLoopWork(ms: number): void {
  for (const from = cpuUsage(); sum(cpuUsage(from)) < ms; );
}
function slowHandler(ms: number): void {
  for (const from = cpuUsage(); sum(cpuUsage(from)) < ms; );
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

/** Each spins until it is killed, or this process has gone. */
function startBusyProcesses() {
  const spin = `for (;;) process.kill(${process.pid}, 0);`;
  return Array.from({ length: BUSY_PER_CORE * availableParallelism() }, () =>
    spawn(process.execPath, ['-e', spin], { stdio: 'ignore' }),
  );
}

const SETTINGS = {
  'No `profile`': { profile: false, busy: false },
  'With `profile`': { profile: true, busy: false },
  'Beside busy processes': { profile: true, busy: true },
};

async function runTrials({ profile, busy }: Record<'profile' | 'busy', boolean>): Promise<Trial[]> {
  const rivals = busy ? startBusyProcesses() : [];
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
  await Promise.all([loops.watched.limiter.stop(), loops.other.limiter.stop()]);
  for (const rival of rivals) rival.kill();
  await recording.stop();
  const misses = recording.misses().filter(({ name }) => name === 'watched');
  return trials.map((trial) => ({
    ...trial,
    worst: misses.find(({ time, latenessMs }) => time > trial.from && time - latenessMs < trial.to),
  }));
}

/** A stall with no miss counts as wrong. */
function score(trials: Trial[], name: string, withFunction: boolean): string {
  const { expected } = STALLS[name] as Stall;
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
    const [began, from] = [now(), cpuUsage()];
    collectGarbage();
    // A wait for a core lengthens the first, and helper threads the second.
    return Math.min(now() - began, sum(cpuUsage(from)) / 2);
  };
  while (Math.min(collectionMs(), collectionMs()) < 25) {
    for (let index = 0; index < 100_000; index++) ballast.push({ index, next: {} });
  }
  return ballast;
}

async function main(): Promise<void> {
  const ballast = makeBallast();
  const rows = Object.keys(STALLS).map((name) => [name]);
  for (const setting of Object.values(SETTINGS)) {
    const trials = await runTrials(setting);
    for (const row of rows) row.push(score(trials, row[0] as string, setting.profile));
  }
  printTable(
    'Culprits',
    `Stalls of 20 to 40 ms, at random phases, beside loops at ${FPS} and 50 fps with 1 ms of work ` +
      `each. The heap holds ${2 * ballast.length} objects. A stall counts if its culprit is right, and with \`profile\` its function too. The last column has \`profile\`, and ${BUSY_PER_CORE} busy processes for each core.`,
    [['Stall', ...Object.keys(SETTINGS)], ...rows],
  );
}

main();
