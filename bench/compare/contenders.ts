import { createRequire } from 'node:module';
import { join } from 'node:path';
import {
  asyncLimiter,
  BUILT_IN,
  blockingLimiter,
  blockingRival,
  type Contender,
  deadlines,
  OURS,
} from '../../dist/cli/bench/contenders';
import { AGAINST_VARIABLE, hasSdl, loadFrom, ROOT, SDL_SHIM } from './paths';

/** The parts of the peers that are used. None of them ships types. */
interface Peers {
  nanotimer: new () => {
    setInterval(task: () => void, args: '', interval: string): void;
    clearInterval(): void;
  };
  driftless: {
    setDriftlessInterval(task: () => void, ms: number): number;
    clearDriftless(id: number): void;
  };
  'node-gameloop': {
    setGameLoop(task: () => void, ms: number): number;
    clearGameLoop(id: number): void;
  };
  sleep: { usleep(microseconds: number): void };
}

const requirePeer = createRequire(join(ROOT, 'bench/compare/package.json'));
const peer = <K extends keyof Peers>(name: K): Peers[K] => requirePeer(name);

function asyncPeer(
  id: string,
  start: (periodMs: number, frame: () => void) => () => void,
): Contender {
  return { id, name: id, blocks: false, start: (fps, frame) => start(1000 / fps, frame) };
}

let usleep: Peers['sleep']['usleep'] | undefined;

export const PEERS: Contender[] = [
  asyncPeer('nanotimer', (periodMs, frame) => {
    const timer = new (peer('nanotimer'))();
    timer.setInterval(frame, '', `${Math.round(periodMs * 1e6)}n`);
    return () => timer.clearInterval();
  }),
  asyncPeer('driftless', (periodMs, frame) => {
    const id = peer('driftless').setDriftlessInterval(frame, periodMs);
    return () => peer('driftless').clearDriftless(id);
  }),
  asyncPeer('node-gameloop', (periodMs, frame) => {
    const id = peer('node-gameloop').setGameLoop(frame, periodMs);
    return () => peer('node-gameloop').clearGameLoop(id);
  }),
  blockingRival('sleep', 'sleep (usleep)', (time) => {
    usleep ??= peer('sleep').usleep;
    usleep(Math.max(0, Math.ceil((time - performance.now()) * 1000)));
  }),
];

/** SDL is loaded before the deadlines are set, as a build of this library is. */
const SDL: Contender = {
  id: 'sdl',
  name: 'SDL_DelayPrecise',
  blocks: true,
  waiter(fps) {
    const delayPrecise: (ms: number) => void = requirePeer(SDL_SHIM).delayPrecise;
    const next = deadlines(fps);
    return () => delayPrecise(next() - performance.now());
  },
};

/** Native limiters commonly use this margin. */
const FIXED_MARGIN = blockingLimiter('1ms', 'fixed 1 ms, blocking', { spinMs: 1 });

const PRIORITIES = (['high', 'realtime'] as const).map(
  (priority): Contender => ({
    ...asyncLimiter(priority, `frame-pacer, ${priority}`),
    priority,
  }),
);

const QUIET: Contender = { ...asyncLimiter('quiet', 'frame-pacer, quiet server'), quiet: true };

const otherBuild = (): typeof import('../../dist') => loadFrom(process.env[AGAINST_VARIABLE] ?? '');

export const contenders = [
  ...OURS,
  ...PRIORITIES,
  QUIET,
  asyncLimiter('against', 'against, async', { build: otherBuild }),
  blockingLimiter('against-blocking', 'against, blocking', { build: otherBuild }),
  ...BUILT_IN,
  ...PEERS,
  SDL,
  FIXED_MARGIN,
];

export const isBuilt = (contender: Contender): boolean => contender !== SDL || hasSdl();
