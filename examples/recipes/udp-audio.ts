// Sends 8 kHz, 16-bit mono audio as RTP, one packet every 20 ms, with pause and resume.

import { createSocket, type Socket } from 'node:dgram';
import { type Clock, FrameLimiter, sleep } from 'frame-pacer';

const PACKET_MS = 20;
const PACKET_SAMPLES = 160;
const PAYLOAD_TYPE = 96;
const MARKER = 0x80;

export class AudioSender {
  /** Resolves when the last packet has gone, or after `stop()`. */
  readonly done: Promise<void>;
  readonly #limiter: FrameLimiter;

  /** `socket` must be connected. */
  constructor(socket: Pick<Socket, 'send'>, samples: Int16Array, clock?: Clock) {
    // After a stall, send no more at once than the receiver's jitter buffer can take.
    this.#limiter = new FrameLimiter({
      periodMs: PACKET_MS,
      whenLate: 'catch-up',
      maxCatchUpMs: 60,
      clock,
    });
    this.done = this.#send(socket, samples);
  }

  pause(): void {
    this.#limiter.pause();
  }

  /** On the old grid, `slot` goes on counting real time, as an RTP timestamp must. */
  resume(): void {
    this.#limiter.resume({ keepGrid: true });
  }

  stop(): Promise<void> {
    return this.#limiter.stop();
  }

  async #send(socket: Pick<Socket, 'send'>, samples: Int16Array): Promise<void> {
    const source = Math.floor(Math.random() * 2 ** 32);
    let nextSlot = 0;
    for await (const { count, slot } of this.#limiter) {
      const chunk = samples.subarray((count - 1) * PACKET_SAMPLES, count * PACKET_SAMPLES);
      if (chunk.length === 0) break;
      const packet = Buffer.alloc(12 + chunk.byteLength);
      packet[0] = 0x80; // RTP version 2
      packet[1] = PAYLOAD_TYPE | (slot === nextSlot ? 0 : MARKER); // Marks the end of a silence.
      packet.writeUInt16BE(count % 2 ** 16, 2);
      packet.writeUInt32BE((slot * PACKET_SAMPLES) % 2 ** 32, 4);
      packet.writeUInt32BE(source, 8);
      for (const [index, sample] of chunk.entries()) packet.writeInt16BE(sample, 12 + 2 * index);
      socket.send(packet);
      nextSlot = slot + 1;
    }
  }
}

/** Sends a 440 Hz tone to a receiver in this process, with a pause in the middle. */
async function demonstrate(): Promise<void> {
  const receiver = createSocket('udp4').on('message', (packet) => {
    console.log(`packet ${packet.readUInt16BE(2)} at ${performance.now().toFixed(1)} ms`);
  });
  await new Promise<void>((bound) => receiver.bind(0, '127.0.0.1', bound));
  const socket = createSocket('udp4');
  await new Promise<void>((ready) => socket.connect(receiver.address().port, '127.0.0.1', ready));

  const tone = Int16Array.from({ length: 3200 }, (_, n) => 8000 * Math.sin(n * Math.PI * 0.11));
  const sender = new AudioSender(socket, tone);
  await sleep(210);
  sender.pause();
  await sleep(500);
  sender.resume();
  await sender.done;
  socket.close();
  receiver.close();
}

if (require.main === module) demonstrate();
