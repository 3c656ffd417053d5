import { FrameLimiter } from '../../dist';
import { VirtualClock } from '../../dist/testing';

const DEFAULT_WINDOW = 4096;

function usedBytes(): number {
  if (!globalThis.gc) throw new Error('Measuring memory needs node --expose-gc');
  globalThis.gc();
  globalThis.gc();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

/** Memory for each of `count` limiters, when new and with a full statistics window. */
export function measureMemory(count: number): string {
  const clock = new VirtualClock();
  const before = usedBytes();
  const limiters = Array.from({ length: count }, () => new FrameLimiter({ fps: 60, clock }));
  const each = (): string => ((usedBytes() - before) / limiters.length / 1000).toFixed(1);
  const fresh = each();
  for (const limiter of limiters) for (let n = 0; n < DEFAULT_WINDOW; n++) limiter.waitSync();
  return `${count} limiters: ${fresh} kB each when new, ${each()} kB with a full window`;
}
