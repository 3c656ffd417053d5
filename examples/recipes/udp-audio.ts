// Sends a stream of 8 kHz, 16-bit, big-endian mono audio as RTP, one packet every 20 ms.

import { randomInt } from 'node:crypto';
import { createSocket, type Socket } from 'node:dgram';
import { PassThrough, Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { type Clock, MediaClock, pace, SyncedClock, sleep, systemClock } from 'frame-pacer';

const SAMPLES_PER_MS = 8;
const PAYLOAD_BYTES = 20 * SAMPLES_PER_MS * 2;
/** After a stall, send no more at once than the receiver's jitter buffer can take. */
const MAX_BURST_MS = 60;
const PAYLOAD_TYPE = 96;
const MARKER = 0x80;

type Chunks = AsyncIterable<Buffer>;
type Sink = Pick<Socket, 'send'>;

const durationOf = (payload: Buffer): number => payload.length / 2 / SAMPLES_PER_MS;

/** `socket` must be connected. `done` resolves when the last packet has lasted its time. */
export function sendAudio(
  audio: Readable,
  socket: Sink,
  { clock = systemClock, signal }: { clock?: Clock; signal?: AbortSignal } = {},
) {
  const playback = new MediaClock({ clock });
  const timing = { durationOf, maxCatchUpMs: MAX_BURST_MS, clock: playback, signal };
  const done = pipeline(
    audio,
    cutIntoPayloads,
    (payloads: Chunks) => pace(payloads, timing),
    (payloads: Chunks) => sendAsRtp(payloads, socket, clock),
  );
  return { done, pause: () => playback.pause(), resume: () => playback.resume() };
}

/** How long after its capture live audio is sent: a packet's length, and the source's jitter. */
const LIVE_DELAY_MS = 30;

/** For a source with its own crystal, such as a microphone. Packets go at that source's rate. */
export function sendLiveAudio(audio: Readable, socket: Sink, clock: Clock = systemClock) {
  const source = new SyncedClock({ clock, aheadMs: -LIVE_DELAY_MS });
  // Audio is counted as it arrives, so the queue must have room for all that a stall leaves.
  const queue = new PassThrough({ highWaterMark: 2 ** 20 });
  let capturedMs = 0;
  audio.on('data', (chunk: Buffer) => {
    capturedMs += durationOf(chunk);
    source.observe(capturedMs);
  });
  const timing = { durationOf, origin: 0, clock: source };
  return pipeline(
    audio,
    queue,
    cutIntoPayloads,
    (payloads: Chunks) => pace(payloads, timing),
    (payloads: Chunks) => sendAsRtp(payloads, socket, source),
  );
}

async function* cutIntoPayloads(chunks: Chunks): Chunks {
  let rest = Buffer.alloc(0);
  for await (const chunk of chunks) {
    rest = Buffer.concat([rest, chunk]);
    for (; rest.length >= PAYLOAD_BYTES; rest = rest.subarray(PAYLOAD_BYTES)) {
      yield rest.subarray(0, PAYLOAD_BYTES);
    }
  }
  if (rest.length > 0) yield rest;
}

async function sendAsRtp(payloads: Chunks, socket: Sink, clock: Clock): Promise<void> {
  const source = randomInt(2 ** 32);
  let sequence = 0;
  let time = -Infinity;
  for await (const payload of payloads) {
    // A timestamp counts real time, so it steps over a pause or a long stall, and marks the gap.
    const afterGap = clock.now() - time > MAX_BURST_MS;
    if (afterGap) time = clock.now();
    const header = Buffer.alloc(12);
    header[0] = 0x80; // RTP version 2
    header[1] = PAYLOAD_TYPE | (afterGap ? MARKER : 0);
    header.writeUInt16BE(++sequence % 2 ** 16, 2);
    header.writeUInt32BE(Math.round(time * SAMPLES_PER_MS) >>> 0, 4);
    header.writeUInt32BE(source, 8);
    socket.send(Buffer.concat([header, payload]));
    time += durationOf(payload);
  }
}

/** Sends a 440 Hz tone to a receiver in this process, with a pause in the middle. */
async function demonstrate(): Promise<void> {
  const receiver = createSocket('udp4').on('message', (packet) => {
    console.log(`packet ${packet.readUInt16BE(2)} at ${performance.now().toFixed(1)} ms`);
    if (packet.readUInt16BE(2) === 20) receiver.close();
  });
  await new Promise<void>((bound) => receiver.bind(0, '127.0.0.1', bound));
  const socket = createSocket('udp4');
  await new Promise<void>((ready) => socket.connect(receiver.address().port, '127.0.0.1', ready));

  const tone = Buffer.alloc(20 * PAYLOAD_BYTES);
  for (let at = 0; at < tone.length; at += 2) {
    tone.writeInt16BE(8000 * Math.sin(at * Math.PI * 0.055), at);
  }
  const sender = sendAudio(Readable.from(tone), socket);
  await sleep(210);
  sender.pause();
  await sleep(500);
  sender.resume();
  await sender.done;
  socket.unref();
}

if (require.main === module) demonstrate();
