// Speaks a reply over a WebSocket. Synthesized speech comes in bursts of any size, and goes out in
// 20 ms frames, just ahead of the listener, who can interrupt. It is 24 kHz, 16-bit mono PCM.

import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { addAbortSignal, PassThrough, type Readable } from 'node:stream';
import { type Clock, pace } from 'frame-pacer';
import { WebSocket, WebSocketServer } from 'ws';

export const BYTES_PER_MS = 48;
export const FRAME_BYTES = 20 * BYTES_PER_MS;
/** The listener's buffer, and so the longest stall of this thread that is not heard. */
export const LEAD_MS = 60;

type Sink = { send(data: Buffer | string): void };

/** Resolves with how many ms the listener heard, once all has been played or `signal` aborts. */
export async function speak(
  speech: Readable,
  socket: Sink,
  { signal, clock }: { signal: AbortSignal; clock?: Clock },
): Promise<number> {
  if (signal.aborted) {
    speech.destroy();
    return 0;
  }
  // pace() cannot close a silent stream through the generator that waits on it, so the signal does.
  const frames = pace(cutIntoFrames(addAbortSignal(signal, speech)), {
    durationOf: (frame) => frame.length / BYTES_PER_MS,
    leadMs: LEAD_MS,
    signal,
    clock,
  });
  try {
    for await (const frame of frames) socket.send(frame);
  } catch (error) {
    if (!signal.aborted) throw error;
    socket.send('clear'); // The listener drops what it has not played.
  }
  return frames.playedMs;
}

export async function* cutIntoFrames(bursts: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  let rest = Buffer.alloc(0);
  for await (const burst of bursts) {
    rest = Buffer.concat([rest, burst]);
    for (; rest.length >= FRAME_BYTES; rest = rest.subarray(FRAME_BYTES)) {
      yield rest.subarray(0, FRAME_BYTES);
    }
  }
  // Half a sample would turn the next reply into noise.
  if (rest.length >= 2) yield rest.subarray(0, rest.length - (rest.length % 2));
}

export async function connectOnLoopback() {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  const listener = new WebSocket(`ws://127.0.0.1:${(server.address() as AddressInfo).port}`);
  const [socket] = (await once(server, 'connection')) as [WebSocket];
  return { server, socket, listener };
}

/** Speaks for up to a minute to a listener in this process, who interrupts after 20 frames. */
async function demonstrate(): Promise<void> {
  const { server, socket, listener } = await connectOnLoopback();
  let frames = 0;
  listener.on('message', (data, isBinary) => {
    if (!isBinary) console.log(`The listener got ${frames} frames, and then "${data}"`);
    else if (++frames === 20) listener.send('wait');
  });

  const bargeIn = new AbortController();
  socket.on('message', () => bargeIn.abort()).on('close', () => bargeIn.abort());
  const speech = new PassThrough();
  speech.write(Buffer.alloc(60_000 * BYTES_PER_MS));
  const heardMs = await speak(speech, socket, { signal: bargeIn.signal });
  console.log(`Interrupted after ${heardMs.toFixed(1)} ms`);
  socket.close();
  server.close();
}

if (require.main === module) demonstrate();
