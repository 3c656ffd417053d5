import { expect, test } from 'vitest';
import { hostTarget } from '../../lib/platform/node/addon-path';
import { conform, stageApp } from '../../scripts/support/conformance';
import { PrebuildStore } from '../../scripts/support/prebuild-store';

const addons = { [hostTarget()]: new PrebuildStore().pathOf(hostTarget()) };
const command = [process.execPath];

test('this Node conforms', () => {
  const waker = process.platform === 'linux' ? 'timerfd' : 'thread';
  conform(stageApp('default', addons), { command }, { waker });
});

test('this Node conforms with the waker thread', () => {
  const env = { FRAME_PACER_WAKER: 'thread' };
  conform(stageApp('thread', addons), { command, env }, { waker: 'thread' });
});

test('the suite fails without the addon', () => {
  expect(() => conform(stageApp('none', {}), { command })).toThrow('there is no addon');
});
