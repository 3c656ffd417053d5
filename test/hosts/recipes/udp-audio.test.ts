import { Readable } from 'node:stream';
import { VirtualClock } from 'frame-pacer/testing';
import { expect, test } from 'vitest';
import { sendAudio } from '../../../examples/recipes/udp-audio';
import { LIVE_SENDERS, playLive } from './live-audio';
import { runRecipe } from './run-recipe';

function send(chunks = [Buffer.alloc(320_000)], signal = undefined) {
  const clock = new VirtualClock();
  const packets = [];
  const record = (packet) =>
    packets.push({
      at: clock.now(),
      marked: packet[1] >= 0x80,
      sequence: packet.readUInt16BE(2),
      timestamp: packet.readUInt32BE(4),
      payload: packet.subarray(12),
    });
  const audio = Readable.from(chunks);
  return { clock, packets, audio, sender: sendAudio(audio, { send: record }, { clock, signal }) };
}

test('every sample goes once, in a packet every 20 ms, however the stream is cut', async () => {
  const bytes = Buffer.from(Array.from({ length: 800 }, (_, index) => index % 251));
  const cuts = [0, 1, 7, 700, 800];
  const { clock, packets, sender } = send(
    cuts.slice(1).map((to, n) => bytes.subarray(cuts[n], to)),
  );
  await clock.runFor(1000);
  await sender.done;
  expect(packets.map(({ at }) => at)).toEqual([0, 20, 40]);
  expect(Buffer.concat(packets.map(({ payload }) => payload))).toEqual(bytes);
});

test('four pauses of a second leave no burst and no debt', async () => {
  const { clock, packets, sender } = send();
  await clock.runFor(90);
  for (let pause = 0; pause < 4; pause++) {
    sender.pause();
    await clock.runFor(1003);
    sender.resume();
    await clock.runFor(100);
  }

  expect(packets).toHaveLength(25);
  for (const [index, { at, marked, sequence, timestamp }] of packets.entries()) {
    expect(at).toBe(1003 * Math.floor(index / 5) + 20 * index);
    expect([sequence, timestamp, marked]).toEqual([index + 1, at * 8, index % 5 === 0]);
  }
});

test.each([
  ['is made up for', 70, [0, 70, 70, 70, 80], [0, 20, 40, 60, 80]],
  ['becomes a gap, and loses no audio', 505, [0, 505, 525, 545, 565], [0, 505, 525, 545, 565]],
])('a stall that %s', async (_name, stallMs, times, timestamps) => {
  const { clock, packets } = send([Buffer.alloc(5 * 320)]);
  await clock.runFor(0);
  clock.advance(stallMs);
  await clock.runFor(100);
  expect(packets.map(({ at }) => at)).toEqual(times);
  expect(packets.map(({ timestamp }) => timestamp / 8)).toEqual(timestamps);
});

test('an abort ends a paused pipeline, and closes its source', async () => {
  const controller = new AbortController();
  const { clock, audio, sender } = send(undefined, controller.signal);
  await clock.runFor(30);
  sender.pause();
  controller.abort();
  await expect(sender.done).rejects.toMatchObject({ name: 'AbortError' });
  expect([audio.destroyed, clock.pending]).toEqual([true, 0]);
});

test('the packets arrive in order over a real socket', async () => {
  const received = (await runRecipe('udp-audio.ts')).match(/(?<=packet )\d+/g).map(Number);
  expect(received).toEqual(Array.from({ length: 20 }, (_, index) => index + 1));
});

test('live audio from a source 0.1% fast gathers no lag, where the local clock does', async () => {
  const synced = await playLive(LIVE_SENDERS['The recipe'], 120_000);
  const local = await playLive(LIVE_SENDERS['pace() on the local clock'], 120_000);
  expect(synced.lagMs).toBeLessThan(50);
  expect(synced.unevenMs).toBeLessThan(1);
  expect(local.lagMs).toBeGreaterThan(100);
});
