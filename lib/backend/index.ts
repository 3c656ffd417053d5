// All that the portable code takes from this folder. A browser gets lib/web/backend.ts instead.

export { setAddonPath } from './addon';
export { findCpuQuota } from './cgroup';
export { selectBackend } from './select';
