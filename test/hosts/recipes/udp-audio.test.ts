import { VirtualClock } from 'frame-pacer/testing';
import { expect, test } from 'vitest';
import { AudioSender } from '../../../examples/recipes/udp-audio';
import { runRecipe } from './run-recipe';

function send(samples = new Int16Array(160_000)) {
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
  return { clock, packets, sender: new AudioSender({ send: record }, samples, clock) };
}

test('every sample goes once, in a packet every 20 ms', async () => {
  const samples = Int16Array.from({ length: 400 }, (_, index) => index - 200);
  const { clock, packets, sender } = send(samples);
  await clock.runFor(1000);
  await sender.done;
  expect(packets.map(({ at }) => at)).toEqual([20, 40, 60]);
  const received = Buffer.concat(packets.map(({ payload }) => payload)).swap16();
  expect(received).toEqual(Buffer.from(samples.buffer));
});

test('four pauses of a second leave no burst and no debt', async () => {
  const { clock, packets, sender } = send();
  for (let pause = 0; pause < 4; pause++) {
    await clock.runFor(100);
    sender.pause();
    await clock.runFor(1003);
    sender.resume();
  }
  await clock.runFor(100);

  expect(packets).toHaveLength(25);
  for (const [index, { at, marked, sequence, timestamp }] of packets.entries()) {
    expect(at).toBe(1100 * Math.floor(index / 5) + 20 * ((index % 5) + 1));
    expect([sequence, timestamp, marked]).toEqual([index + 1, at * 8, index % 5 === 0]);
  }
});

test('a stall is followed by no more than 60 ms of backlog', async () => {
  const { clock, packets } = send();
  await clock.runFor(20);
  clock.advance(505);
  await clock.runFor(0);
  expect(packets.map(({ timestamp }) => timestamp / 8)).toEqual([20, 480, 500, 520]);
});

test('the packets arrive in order over a real socket', async () => {
  const received = (await runRecipe('udp-audio.ts')).match(/(?<=packet )\d+/g).map(Number);
  expect(received).toEqual(Array.from({ length: 20 }, (_, index) => index + 1));
});
