// What each call costs once warm, and whether memory grows with the number of calls.

import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import {
  CatchUpPacer,
  type Clock,
  crossedFrames,
  DeltaSmoother,
  DisplayPacer,
  FixedTimestep,
  FrameLimiter,
  FrameScaler,
  GameLoop,
  limitAnimationFrames,
  MediaClock,
} from 'frame-pacer';

const CALLS_PER_ROUND = 100_000;
const ROUNDS = 11;
const LIMIT_NS = 1000;
const REFRESH_MS = 1000 / 60;

setFlagsFromString('--expose-gc');
const collectGarbage: () => void = runInNewContext('gc');

/** Takes the number of the call. What it returns is kept, so that the work cannot be left out. */
type Call = (n: number) => unknown;

const noisyDelta = (n: number): number => REFRESH_MS + ((n % 7) - 3) / 10;

/** A clock whose waits are free, which leaves only the policy's cost. `fire` ends an async one. */
function freeClock(): Clock & { fire(): void; work(ms: number): void } {
  const state = { now: 0, deadline: 0, callback: () => {} };
  const handle = { cancel() {}, ref() {}, unref() {} };
  const work = (ms: number): void => {
    state.now += ms;
  };
  const sleepUntilSync = (deadline: number): void => {
    state.now = Math.max(state.now, deadline);
  };
  return {
    now: () => state.now,
    work,
    sleepUntilSync,
    schedule(deadline, callback) {
      state.deadline = deadline;
      state.callback = callback;
      return handle;
    },
    fire() {
      sleepUntilSync(state.deadline);
      state.callback();
    },
  };
}

/** Makes a case out of an object and a call on it. */
function on<T>(subject: T, call: (subject: T, n: number) => unknown): Call {
  return (n) => call(subject, n);
}

function animationFrames(): Call {
  let receiver = (_time: number): void => {};
  globalThis.requestAnimationFrame = (callback) => {
    receiver = callback;
    return 0;
  };
  limitAnimationFrames({ fps: 60 }, () => {});
  return (n) => receiver(n * REFRESH_MS);
}

function gameLoop(): Call {
  const clock = freeClock();
  new GameLoop({ tickRate: 60, update() {}, render() {}, clock }).start();
  return clock.fire;
}

function limiterOn(derive: (clock: Clock) => Clock): Call {
  const clock = freeClock();
  new FrameLimiter({ fps: 60, clock: derive(clock) }).start(() => {});
  return clock.fire;
}

function catchUp(): Call {
  const clock = freeClock();
  return on(new CatchUpPacer({ lookBack: 30, clock }), (pacer, n) => {
    clock.work(n % 50 ? 10 : 200);
    return pacer.paceSync();
  });
}

const CASES: Record<string, Call> = {
  'FixedTimestep advance': on(new FixedTimestep(), (logic, n) => logic.advance(noisyDelta(n))),
  'FixedTimestep advanceLockstep': on(new FixedTimestep(), (logic, n) =>
    logic.advanceLockstep(noisyDelta(n), n % 2 === 0),
  ),
  'FixedTimestep frameStepMs': on(new FixedTimestep(), (logic) =>
    logic.frameStepMs({ ignoreFrozen: true }),
  ),
  'GameLoop, one frame with its limiter': gameLoop(),
  'DisplayPacer schedule, no feedback ever': on(new DisplayPacer(), (pacer, n) =>
    pacer.schedule(n * REFRESH_MS),
  ),
  'DisplayPacer schedule + presented': on(new DisplayPacer(), (pacer, n) => {
    const { id, presentAt } = pacer.schedule(n * REFRESH_MS);
    pacer.presented({ id, at: presentAt, readyAt: presentAt - 5 });
  }),
  'DeltaSmoother next': on(new DeltaSmoother(), (smoother, n) => smoother.next(noisyDelta(n))),
  'DeltaSmoother next, passing through': on(new DeltaSmoother(), (smoother, n) =>
    smoother.next(5 + ((n * 7) % 23)),
  ),
  'limitAnimationFrames, one frame': animationFrames(),
  'FrameScaler update + all four scalings': on(new FrameScaler(), (scaler, n) => {
    scaler.update(noisyDelta(n));
    return scaler.scale(2) + scaler.decay(0.8) + scaler.ease(0.1) + Number(scaler.chance(8));
  }),
  crossedFrames: (n) => crossedFrames((n * 0.7) % 10, ((n + 1) * 0.7) % 10, 10),
  'CatchUpPacer paceSync': catchUp(),
  'FrameLimiter, one frame': limiterOn((clock) => clock),
  'FrameLimiter, one frame on a MediaClock': limiterOn((clock) => new MediaClock({ clock })),
};

function retainedBytes(): number {
  collectGarbage();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

const kept: unknown[] = [];

function runRound(call: Call, round: number): number {
  const first = round * CALLS_PER_ROUND;
  const start = process.cpuUsage();
  for (let n = first; n < first + CALLS_PER_ROUND; n++) kept[0] = call(n);
  const { user, system } = process.cpuUsage(start);
  return ((user + system) * 1000) / CALLS_PER_ROUND;
}

/** Costs are the whole process's CPU time, so garbage collection and the harness count too. */
export function callCostTable(): string[][] {
  const calls = (ROUNDS * CALLS_PER_ROUND).toLocaleString('en');
  const rows = [['Call', 'Median CPU, ns', 'Under 1 µs', `Heap growth in ${calls} calls, kB`]];
  for (const [name, call] of Object.entries(CASES)) {
    runRound(call, 0);
    const before = retainedBytes();
    const costs = Float64Array.from({ length: ROUNDS }, (_, round) => runRound(call, round + 1));
    const growthKb = Math.round((retainedBytes() - before) / 1000);
    const median = costs.sort()[ROUNDS >> 1] as number;
    rows.push([name, median.toFixed(0), median < LIMIT_NS ? 'yes' : 'NO', String(growthKb)]);
  }
  return rows;
}
