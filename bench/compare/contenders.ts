import { createRequire } from 'node:module';
import { join } from 'node:path';
import { now, sleepUntilSync } from '../../dist';
import {
  asyncLimiter,
  BUILT_IN,
  blockingLimiter,
  blockingRival,
  type Contender,
  deadlines,
  OURS,
} from '../../dist/cli/bench/contenders';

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

const requirePeer = createRequire(join(__dirname, '../../bench/compare/package.json'));
const peer = <K extends keyof Peers>(name: K): Peers[K] => requirePeer(name);

function asyncPeer(
  id: string,
  start: (periodMs: number, frame: () => void) => () => void,
): Contender {
  return { id, name: id, blocks: false, start: (fps, frame) => start(1000 / fps, frame) };
}

let usleep: Peers['sleep']['usleep'] | undefined;

const PEERS: Contender[] = [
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

/** The largest overshoot plus 50 µs, decaying by 2% a frame, within 0.05 to 2 ms. */
const PEAK_TRACKER: Contender = {
  id: 'peak',
  name: 'peak tracker, blocking',
  blocks: true,
  waiter(fps) {
    const next = deadlines(fps, now);
    const [sleepOnly, spinOnly] = [{ spinMs: 0 }, { spinMs: Infinity }];
    let marginMs = 0.05;
    return () => {
      const deadline = next();
      const wakeAt = deadline - marginMs;
      let wantedMs = 0;
      if (now() < wakeAt) {
        sleepUntilSync(wakeAt, sleepOnly);
        wantedMs = now() - wakeAt + 0.05;
      }
      marginMs = Math.min(2, Math.max(0.05, marginMs * 0.98, wantedMs));
      sleepUntilSync(deadline, spinOnly);
    };
  },
};

/** The margins of the best native limiters, on this library's addon. */
const MARGINS: Contender[] = [
  asyncLimiter('async-125us', 'fixed 125 µs, async', 0.125),
  blockingLimiter('125us', 'fixed 125 µs, blocking', 0.125),
  blockingLimiter('1ms', 'fixed 1 ms, blocking', 1),
  blockingLimiter('2ms', 'fixed 2 ms, blocking', 2),
  PEAK_TRACKER,
];

const PRIORITIES = (['high', 'realtime'] as const).map(
  (priority): Contender => ({
    ...asyncLimiter(priority, `frame-pacer, ${priority}`, 'auto'),
    priority,
  }),
);

export const RIVALS = [...BUILT_IN, ...PEERS, ...MARGINS];
export const contenders = [...OURS, ...PRIORITIES, ...RIVALS];
