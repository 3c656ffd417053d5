import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { expect, onTestFinished, test } from 'vitest';
import { startVirtual } from '../support/virtual';

test('the channel gets a name, a frame to keep and its work, after each frame', async () => {
  const messages = [];
  const listen = (message) => messages.push(message);
  subscribe('frame-pacer:frame', listen);
  onTestFinished(() => unsubscribe('frame-pacer:frame', listen));

  const { clock, frames } = startVirtual({ fps: 100, name: 'room' }, ({ count }) => count * 6);
  await clock.runFor(35);
  expect(frames.map(({ miss }) => miss)).toEqual([null, null, 'overrun']);
  expect(messages).toEqual(
    frames.map((frame) => ({ name: 'room', frame, workMs: frame.count * 6 })),
  );
});
