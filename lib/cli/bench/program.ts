// The other work of a working program: a TCP server, and the messages that it is sent.

import { runsOnLibuv } from '../../platform/node/busy-time';

export interface Program {
  name: string;
  sockets: number;
  /** Over all the sockets. They come at random (Poisson) times. */
  messagesPerSecond: number;
  /** Whether every socket speaks at once. */
  inBursts: boolean;
  /** What a message costs is log-normal: this is its median, and the next is its σ. */
  handlerMs: number;
  handlerSigma: number;
  /** A job that never ends runs in `setImmediate` slices of this length. With 0 there is none. */
  sliceMs: number;
}

/** One line of JSON on a socket. */
export interface Message {
  sentAt: number;
  costMs: number;
}

export const LOOPBACK = '127.0.0.1';

/** The loop that runs in a working program, unless the user chooses another. */
export const SERVER_TICK = { rates: [60], workMs: 2 };

export const API: Program = {
  name: 'api',
  sockets: 50,
  messagesPerSecond: 600,
  inBursts: false,
  handlerMs: 0.3,
  handlerSigma: 0.6,
  sliceMs: 0,
};

/** The same server, with nothing to do. */
export const silenced = (busy: Program): Program => ({ ...busy, messagesPerSecond: 0, sliceMs: 0 });

/** Milliseconds on a clock that all processes share. In Bun and Deno, each has its own `hrtime`. */
export function sharedNow(): number {
  if (!runsOnLibuv) return performance.timeOrigin + performance.now();
  return Number(process.hrtime.bigint()) / 1e6;
}
