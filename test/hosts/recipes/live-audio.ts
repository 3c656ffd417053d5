// Live audio from a source that is 0.1% fast, on virtual time.

import { Readable } from 'node:stream';
import type { Clock } from 'frame-pacer';
import { VirtualClock } from 'frame-pacer/testing';
import { sendAudio, sendLiveAudio } from '../../../examples/recipes/udp-audio';
import { Noise } from '../../../sim/noise';

const PACKET_MS = 20 / 1.001;
const PAYLOAD = Buffer.alloc(320);
/** The thread stalls for 200 ms once in so many packets. */
const STALL_EVERY = 2500;
/** The figures are those of the last 10 s. */
const LAST_PACKETS = 500;

type Sender = (audio: Readable, socket: { send(packet: unknown): void }, clock: Clock) => unknown;

export const LIVE_SENDERS = {
  'The recipe': sendLiveAudio,
  'pace() on the local clock': (audio, socket, clock) => sendAudio(audio, socket, { clock }),
} satisfies Record<string, Sender>;

/** Lag counts from the capture of a packet's first sample. Chunks come up to 8 ms late. */
export async function playLive(send: Sender, ms: number) {
  const clock = new VirtualClock();
  const noise = new Noise(1);
  const audio = new Readable({ read() {} });
  const lags: number[] = [];
  let sent = 0;
  const record = () => {
    if (lags.push(clock.now() - sent++ * PACKET_MS) > LAST_PACKETS) lags.shift();
  };
  send(audio, { send: record }, clock);
  for (let n = 1; n * PACKET_MS < ms; n++) {
    await clock.runFor(Math.max(0, n * PACKET_MS + 8 * noise.uniform() - clock.now()));
    audio.push(PAYLOAD);
    if (n % STALL_EVERY === 0 && (n + 2 * LAST_PACKETS) * PACKET_MS < ms) clock.advance(200);
  }
  return { lagMs: Math.max(...lags), unevenMs: Math.max(...lags) - Math.min(...lags) };
}
