import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { root } from '../../support/run-node';

const SIZES = {
  full: { terminations: 1000, loads: 300, soakMs: 600_000 },
  short: { terminations: 200, loads: 60, soakMs: 8000 },
  sanitized: { terminations: 40, loads: 10, soakMs: 2000 },
};
export const size = SIZES[process.env.STRESS_SIZE ?? 'full'];

/** Variables for the programs alone, which is how a sanitizer's runtime gets into them. */
const programEnv = JSON.parse(process.env.STRESS_ENV ?? '[]');
/** A sanitizer holds on to freed memory, and finds leaks by itself. */
export const sanitized = size === SIZES.sanitized;

export const NATIVE_WAKERS = ['timerfd', 'thread'];
/** Each names a back end, as `backendInfo().waker` does. */
export const WAKERS = sanitized ? NATIVE_WAKERS : [...NATIVE_WAKERS, 'setTimeout'];

/** Waits in these tests are far longer than this, and a loaded machine's delays far shorter. */
export const PROMPT_MS = 5000;

/**
 * Starts one of programs/. `ended` tells how it ended and what it reported. One that hangs is
 * killed, which shows as `signal`.
 */
export function start(program, waker, input = {}, options = {}) {
  const { flags = [], launcher = [], timeout = 60_000, abrupt = false } = options;
  const script = join(root, '.cache/stress', `${program}.js`);
  // The variables go through `env`, because a shell with ThreadSanitizer preloaded crashes.
  const node = ['env', ...programEnv, process.execPath, '--expose-gc', ...flags];
  const [command, ...args] = [...launcher, ...node, script];
  const env = {
    ...process.env,
    // Node frees nothing after process.exit(), and LeakSanitizer cannot follow V8's pointers.
    ...(abrupt && { LSAN_OPTIONS: 'detect_leaks=0' }),
    FRAME_PACER_BACKEND: waker === 'setTimeout' ? 'js' : 'auto',
    FRAME_PACER_WAKER: waker === 'thread' ? 'thread' : 'auto',
    STRESS_INPUT: JSON.stringify(input),
  };
  const run = promisify(execFile)(command, args, { env, timeout, killSignal: 'SIGKILL' });
  const { child } = run;
  const summarize = ({ stdout, stderr }) => {
    const lines = stdout.split('\n').filter(Boolean);
    const report = Object.assign({}, ...lines.map((line) => JSON.parse(line)));
    return { code: child.exitCode, signal: child.signalCode, stderr, report };
  };
  return { child, ended: run.then(summarize, summarize) };
}

/** The report of a program that must end by itself, cleanly, and silently. */
export async function reportOf({ ended }) {
  const { report, ...ending } = await ended;
  expect(ending).toEqual({ code: 0, signal: null, stderr: '' });
  return report;
}
