import { createRequire } from 'node:module';

export type ProbeCall = [name: string, ...args: unknown[]];

/** Calls one of the functions in the app's probes.js, on this thread. */
export async function runProbe([name, ...args]: ProbeCall): Promise<unknown> {
  return createRequire(__filename)('./probes.js')[name](...args);
}
