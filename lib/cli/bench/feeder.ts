// Sends a working program its messages. This runs in a process of its own, and never waits for an
// answer, so a server that falls behind is sent no less.

import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { LOOPBACK, type Message, type Program, sharedNow } from './program';

export interface FeedOrder {
  port: number;
  program: Program;
  /** The same seed gives the same messages, so the contenders of one round have the same work. */
  seed: number;
}

/** How often the event loop gets a turn, in which to notice that the server has closed. */
const TURN_MS = 20;
const cell = new Int32Array(new SharedArrayBuffer(4));

/** Park and Miller's generator, whose numbers lie strictly between 0 and 1. */
function randomFrom(seed: number): () => number {
  const modulus = 2 ** 31 - 1;
  let state = ((seed + 1) * 1_234_567) % modulus;
  return () => {
    state = (state * 48_271) % modulus;
    return state / modulus;
  };
}

/** Feeds the server until it closes, and returns the time at which each message was sent. */
export async function feed({ port, program, seed }: FeedOrder): Promise<Float64Array> {
  const sockets: Socket[] = [];
  let open = true;
  const onEnd = (): void => {
    open = false;
  };
  while (sockets.length < program.sockets) {
    const socket = connect({ port, host: LOOPBACK, noDelay: true });
    await once(socket, 'connect');
    // A server that closes with messages unread resets the connection, which is an error here.
    sockets.push(socket.on('error', onEnd).on('close', onEnd).resume());
  }

  const random = randomFrom(seed);
  const normal = (): number =>
    Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
  const meanGapMs = (1000 * (program.inBursts ? sockets.length : 1)) / program.messagesPerSecond;
  const gapMs = (): number => -meanGapMs * Math.log(random());
  const sent: number[] = [];
  const send = (socket: Socket): void => {
    const costMs = program.handlerMs * Math.exp(program.handlerSigma * normal());
    const message: Message = { sentAt: sharedNow(), costMs };
    socket.write(`${JSON.stringify(message)}\n`);
    sent.push(message.sentAt);
  };

  // Node's timers would bunch the messages on whole milliseconds, and a spin would take a core.
  const sleepUntil = (time: number): unknown => Atomics.wait(cell, 0, 0, time - performance.now());
  let due = performance.now() + gapMs();
  while (open) {
    const turnAt = performance.now() + TURN_MS;
    for (; due < turnAt; due += gapMs()) {
      if (due > performance.now()) sleepUntil(due);
      if (program.inBursts) sockets.forEach(send);
      else send(sockets[Math.floor(random() * sockets.length)] as Socket);
    }
    sleepUntil(turnAt);
    await nextTurn();
  }
  for (const socket of sockets) socket.destroy();
  return Float64Array.from(sent);
}
