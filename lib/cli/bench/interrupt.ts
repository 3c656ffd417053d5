import { setMaxListeners } from 'node:events';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/**
 * Lets a job clean up when the process is told to end. The job is aborted, and once it has
 * settled the process dies of the same signal, so a shell sees what it would have seen anyway.
 */
export async function interruptible<T>(job: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  // Each process that the job starts listens to it.
  setMaxListeners(0, controller.signal);
  const abort = (name: NodeJS.Signals): void => controller.abort(name);
  for (const name of SIGNALS) process.on(name, abort);
  try {
    return await job(controller.signal);
  } finally {
    for (const name of SIGNALS) process.off(name, abort);
    if (controller.signal.aborted) process.kill(process.pid, controller.signal.reason);
  }
}
