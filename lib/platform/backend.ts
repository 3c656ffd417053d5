// Where portable code gets its back end. A browser gets lib/platform/web/backend.ts instead.

export { setAddonPath } from './node/addon';
export { findCpuQuota } from './node/cgroup';
export { selectBackend } from './node/select';
