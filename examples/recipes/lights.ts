// Stage lights from a worker. The main thread posts the latest look, and the worker sends it as
// sACN at 44 Hz, on the wall clock's grid, however busy the main thread is.

import { randomBytes } from 'node:crypto';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { FrameLimiter, SyncedClock } from 'frame-pacer';
import { Sender } from 'sacn';

export const FPS = 44;

export type Destination = { host: string; port: number; universe: number };
/** Each channel's level from 0 to 255, by its number from 1. */
export type Levels = Record<number, number>;
/** `chase` is a channel that ramps with the frame's number, and so is in step on every sender. */
export type Look = { levels: Levels; chase?: number };

export function openSender({ host, port, universe }: Destination): Sender {
  // Without a host, the package would fall back on multicast.
  if (!host) throw new TypeError('The lights need a host to send to');
  const defaultPacketOptions = { cid: randomBytes(16), useRawDmxValues: true };
  return new Sender({ useUnicastDestination: host, port, universe, defaultPacketOptions });
}

/** Sends on this thread until the limiter is stopped. Frame n is due n periods after 1970 began. */
export function sendFrames(sender: Sender, levelsAt: (frame: number) => Levels): FrameLimiter {
  const wallClock = new SyncedClock();
  wallClock.observe(Date.now());
  const limiter = new FrameLimiter({ fps: FPS, origin: 0, clock: wallClock });
  return limiter.start(({ deadline }) => {
    sender.send({ payload: levelsAt(Math.round((deadline * FPS) / 1000)) }).catch(console.error);
    wallClock.observe(Date.now());
  });
}

/** Post it a `Look` whenever that changes, and end it with `terminate()`. */
export function startLights(destination: Destination): Worker {
  return new Worker(__filename, { workerData: { lights: destination } });
}

if (!isMainThread && workerData?.lights) {
  let look: Look = { levels: {} };
  parentPort?.on('message', (latest: Look) => {
    look = latest;
  });
  sendFrames(openSender(workerData.lights), (frame) =>
    look.chase ? { ...look.levels, [look.chase]: frame % 256 } : look.levels,
  );
} else if (isMainThread && require.main === module) {
  const [host, port = 5568, seconds = 10] = process.argv.slice(2);
  if (!host) throw new Error('Usage: lights.ts HOST [PORT] [SECONDS]');
  const lights = startLights({ host, port: Number(port), universe: 1 });
  lights.postMessage({ levels: { 1: 255 }, chase: 2 } satisfies Look);
  lights.once('online', () => setTimeout(() => lights.terminate(), Number(seconds) * 1000));
}
