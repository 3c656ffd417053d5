import type { FrameLimiterOptions, ThreadPriority } from '../..';

/** One way to pace a loop. */
export type Contender = {
  id: string;
  name: string;
  priority?: ThreadPriority;
  /** It adapts to a program's other work, and needs time for that before it is timed. */
  learns?: boolean;
  /** In a working program, it gets the same server with nothing to do. */
  quiet?: boolean;
} & (
  | {
      blocks: false;
      /** Starts calling `frame`, and returns what stops that. */
      start(fps: number, frame: () => void): () => void;
    }
  | {
      blocks: true;
      /** Returns a function that blocks until the next frame. */
      waiter(fps: number): () => void;
    }
);

/** A contender that blocks can neither share its thread between loops, nor let a server run. */
export function canRunIn({ loops, program }: { loops: number; program?: object }) {
  return ({ blocks }: Contender): boolean => !blocks || (loops === 1 && !program);
}

/** This build of the library. It is loaded on first use, so that a process holds only its own. */
export const thisBuild = (): typeof import('../..') => require('../..');

/** `build` loads the library to measure, so that two builds can be compared. */
type LimiterOptions = Omit<FrameLimiterOptions, 'fps'> & { build?: typeof thisBuild };

function limiterAt(fps: number, { build = thisBuild, ...options }: LimiterOptions) {
  return new (build().FrameLimiter)({ fps, ...options });
}

export function asyncLimiter(id: string, name: string, options: LimiterOptions = {}): Contender {
  const start = (fps: number, frame: () => void) => {
    const limiter = limiterAt(fps, options).start(frame);
    return () => void limiter.stop();
  };
  return { id, name, blocks: false, learns: options.spinMs === undefined, start };
}

export function blockingLimiter(id: string, name: string, options: LimiterOptions = {}): Contender {
  const waiter = (fps: number) => {
    const limiter = limiterAt(fps, options);
    return () => limiter.waitSync();
  };
  return { id, name, blocks: true, waiter };
}

/** Gives a rival the limiter's deadlines and late policy, so that only the waiting differs. */
export function deadlines(fps: number, now = (): number => performance.now()): () => number {
  const origin = now();
  const periodMs = 1000 / fps;
  let slot = 0;
  return () => {
    slot = Math.max(slot + 1, Math.floor((now() - origin) / periodMs));
    return origin + slot * periodMs;
  };
}

export function blockingRival(id: string, name: string, until: (time: number) => void): Contender {
  const waiter = (fps: number) => {
    const next = deadlines(fps);
    return () => until(next());
  };
  return { id, name, blocks: true, waiter };
}

const cell = new Int32Array(new SharedArrayBuffer(4));

export const OURS: Contender[] = [
  asyncLimiter('async', 'frame-pacer, async'),
  blockingLimiter('blocking', 'frame-pacer, blocking'),
  asyncLimiter('no-spin', 'frame-pacer, no spin', { spinMs: 0 }),
];

export const BUILT_IN: Contender[] = [
  {
    id: 'set-interval',
    name: 'setInterval',
    blocks: false,
    start(fps, frame) {
      const interval = setInterval(frame, 1000 / fps);
      return () => clearInterval(interval);
    },
  },
  {
    id: 'set-timeout',
    name: 'setTimeout, drift-corrected',
    blocks: false,
    start(fps, frame) {
      const next = deadlines(fps);
      const arm = (): NodeJS.Timeout => setTimeout(tick, Math.max(0, next() - performance.now()));
      const tick = (): void => {
        frame();
        timeout = arm();
      };
      let timeout = arm();
      return () => clearTimeout(timeout);
    },
  },
  blockingRival('atomics-wait', 'Atomics.wait', (time) => {
    Atomics.wait(cell, 0, 0, time - performance.now());
  }),
  blockingRival('pure-spin', 'pure spin (the floor)', (time) => {
    while (performance.now() < time);
  }),
];

/** The two contenders that matter most. Only they also run in the working program. */
export const MAIN_IDS = ['async', 'set-interval'];

/** The same two under other ids, so that a CSV grouped by contender never mixes the programs. */
export const WORKING = [...OURS, ...BUILT_IN]
  .filter(({ id }) => MAIN_IDS.includes(id))
  .map((contender) => ({ ...contender, id: `working-${contender.id}` }));

export const contenders = [...OURS, ...BUILT_IN, ...WORKING];

export const isOurs = ({ name }: { name: string }): boolean => name.startsWith('frame-pacer');
