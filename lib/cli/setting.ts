import { availableParallelism, cpus, release } from 'node:os';
import { backendInfo } from '..';

export type Setting = ReturnType<typeof describeSetting>;

/** When and where a measurement was made. The reports of `bench` and `doctor` both begin with it. */
export function describeSetting() {
  const { bun, deno, node } = process.versions;
  // A path often holds the user's name, and these reports are meant to be sent to others.
  const { addonPath: _, ...backend } = backendInfo();
  const machine = {
    os: `${process.platform} ${release()}`,
    arch: process.arch as string,
    cpu: cpus()[0]?.model.trim() ?? 'unknown CPU',
    cores: availableParallelism(),
    runtime: bun ? `Bun ${bun}` : deno ? `Deno ${deno}` : `Node ${node}`,
  };
  return { createdAt: new Date().toISOString(), machine, backend };
}
