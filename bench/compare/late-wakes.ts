// The quick check's contenders, in a process where every wake of the addon comes 1 to 3 ms late.

export { contenders } from './check-contenders';

type Sleep = (time: number, ...rest: unknown[]) => unknown;

const late = (sleep: Sleep): PropertyDescriptor => ({
  value: (time: number, ...rest: unknown[]) => sleep(time + 1 + 2 * Math.random(), ...rest),
});

const { dlopen } = process;
process.dlopen = (...args) => {
  dlopen(...args);
  const module = args[0] as { exports: Record<'wakeAt' | 'sleepUntil', Sleep> };
  const addon = module.exports;
  module.exports = Object.create(addon, {
    wakeAt: late(addon.wakeAt),
    sleepUntil: late(addon.sleepUntil),
  });
};
