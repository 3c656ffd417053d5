// Each runs at the same real rate, so that all are measured against one period.

import { type Clock, FrameLimiter, MediaClock, now, pace, SyncedClock } from '../../dist';
import { asyncLimiter, BUILT_IN, type Contender } from '../../dist/cli/bench/contenders';
import * as timers from '../../dist/loops/timers';

const MEDIA_SPEED = 1.25;
const SOURCE_SPEED = 1.0002;
const MAX_STALE_MS = 2;

/** As in a real program, it outlives a loop, so it has learned its source before the timing starts. */
let synced: SyncedClock | undefined;

function startLimiter(fps: number, clock: Clock, frame: () => void): () => void {
  const limiter = new FrameLimiter({ fps, clock }).start(frame);
  return () => void limiter.stop();
}

function* endless(): Generator<number> {
  for (let item = 0; ; item++) yield item;
}

async function consume(items: AsyncIterable<unknown>, frame: () => void): Promise<void> {
  for await (const _ of items) frame();
}

export const PLAIN = asyncLimiter('plain', 'FrameLimiter');

/** Those that should be as precise as the plain limiter. */
export const BUILT_ON_IT: Contender[] = [
  {
    id: 'media',
    name: 'FrameLimiter on a MediaClock',
    blocks: false,
    start: (fps, frame) =>
      startLimiter(fps / MEDIA_SPEED, new MediaClock({ speed: MEDIA_SPEED }), frame),
  },
  {
    id: 'synced',
    name: 'FrameLimiter on a SyncedClock',
    blocks: false,
    start(fps, frame) {
      synced ??= new SyncedClock();
      const clock = synced;
      return startLimiter(fps / SOURCE_SPEED, clock, () => {
        frame();
        clock.observe(now() * SOURCE_SPEED - Math.random() * MAX_STALE_MS);
      });
    },
  },
  {
    id: 'pace',
    name: 'pace()',
    blocks: false,
    start(fps, frame) {
      const items = pace(endless(), { durationOf: () => 1000 / fps });
      void consume(items, frame);
      return () => void items.return?.();
    },
  },
  {
    id: 'interval',
    name: 'setInterval of frame-pacer/timers',
    blocks: false,
    start(fps, frame) {
      const interval = timers.setInterval(frame, 1000 / fps);
      return () => timers.clearInterval(interval);
    },
  },
];

export const contenders = [
  PLAIN,
  ...BUILT_ON_IT,
  ...BUILT_IN.filter(({ id }) => id === 'set-interval').map((node) => ({
    ...node,
    name: 'setInterval of Node',
  })),
];

export const NOTES = [
  `The MediaClock runs at speed ${MEDIA_SPEED}.`,
  `The SyncedClock follows a source at speed ${SOURCE_SPEED}, from a reading in each frame that is up to ${MAX_STALE_MS} ms stale.`,
];
