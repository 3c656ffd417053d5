import { expect } from 'vitest';
import { findElectron } from '../../../scripts/electron/install';
import { electronArgs, NO_GPU } from '../../../scripts/electron/launch';
import { appFolder } from '../../../scripts/electron/stage';
import { runCommand } from '../../support/run-node';

export const HOSTS = ['main', 'utility', 'worker', 'renderer'];
export const WAKERS = ['auto', 'thread'];

export const ON_TIME = { frames: 40, early: 0 };
export const ALL_ON_TIME = { start: ON_TIME, iterate: ON_TIME, wait: ON_TIME, waitSync: ON_TIME };

/**
 * Plays a scenario of app/main.ts in a new Electron, which must end cleanly. Every child process
 * holds the output pipes, so one that lingers shows as a timeout.
 */
export async function play(name, input, options = {}) {
  const { app = appFolder('test'), waker = 'auto', backend = 'native', ending, timeout } = options;
  const env = {
    SCENARIO: JSON.stringify({ name, input, ending }),
    FRAME_PACER_BACKEND: backend,
    FRAME_PACER_WAKER: waker,
  };
  const args = [...electronArgs(app), NO_GPU];
  const { code, signal, stdout, stderr } = await runCommand(findElectron(), args, { env, timeout });
  expect({ code, signal }, stderr).toEqual({ code: 0, signal: null });
  // A child that crashes while the app quits leaves the exit code alone.
  expect(stderr).not.toMatch(/FATAL|Received signal|Assertion/);
  return JSON.parse(stdout);
}

/** A plan for the 'probe' scenario that is the same for every host. */
export function everywhere(...probes) {
  return Object.fromEntries(HOSTS.map((host) => [host, probes]));
}
