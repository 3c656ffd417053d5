import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { setDefaultClock, VirtualClock } from 'frame-pacer/testing';
import { expect, onTestFinished, test, vi } from 'vitest';
import { FPS, openSender, sendFrames } from '../../../examples/recipes/lights';
import { runRecipe } from './run-recipe';

/** Where channel 1 lies in an sACN data packet. */
const CHANNELS_AT = 126;

/** A plain socket, because the package's own receiver joins a multicast group. */
async function receive() {
  const socket = createSocket('udp4').bind(0, '127.0.0.1');
  onTestFinished(() => socket.close());
  await once(socket, 'listening');
  const packets = [];
  socket.on('message', (packet) => {
    const [level, chase] = packet.subarray(CHANNELS_AT);
    if (level > 0) packets.push({ level, chase, wallFrame: (Date.now() * FPS) / 1000 });
  });
  return { port: String(socket.address().port), packets };
}

test('two processes send the posted look, and number their frames by the wall clock', {
  retry: 2,
}, async () => {
  const receivers = [await receive(), await receive()];
  await Promise.all(receivers.map(({ port }) => runRecipe('lights.ts', '127.0.0.1', port, '2')));
  for (const { packets } of receivers) {
    expect(new Set(packets.map(({ level }) => level))).toEqual(new Set([255]));
    // Noise only delays a packet, so the promptest shows which frame the sender took it for.
    const behind = packets.map(({ chase, wallFrame }) => (wallFrame - chase + 0.5) % 256);
    expect(Math.min(...behind)).toBeLessThan(1);
    expect(Math.max(...behind)).toBeLessThan(128);
  }
});

test('senders that start apart give a frame one number and time, also after the wall clock is set', async () => {
  const clock = new VirtualClock();
  let wallOffset = 1.8e12 + 0.4;
  setDefaultClock(clock);
  onTestFinished(() => setDefaultClock(null));
  const date = vi.spyOn(Date, 'now').mockImplementation(() => Math.floor(wallOffset + clock.now()));
  onTestFinished(() => date.mockRestore());
  const errors = [[], []];
  for (const errorsMs of errors) {
    const limiter = sendFrames({ send: async () => {} }, (frame) => {
      errorsMs.push(Math.abs(wallOffset + clock.now() - (frame * 1000) / FPS));
    });
    onTestFinished(() => limiter.stop());
    await clock.runFor(333.3);
  }
  for (const stepMs of [0, 5000, -60_000]) {
    wallOffset += stepMs;
    await clock.runFor(stepMs === 0 ? 0 : 3000);
    for (const errorsMs of errors) errorsMs.length = 0;
    await clock.runFor(2000);
    for (const errorsMs of errors) {
      expect(Math.abs(errorsMs.length - 2 * FPS)).toBeLessThanOrEqual(1);
      expect(Math.max(...errorsMs)).toBeLessThan(1);
    }
  }
});

test('a destination with no host is refused', () => {
  expect(() => openSender({ host: '', port: 5568, universe: 1 })).toThrow(/need a host/);
});
