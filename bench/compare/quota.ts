import { existsSync, mkdirSync, readFileSync, rmdirSync, writeFileSync } from 'node:fs';

const PERIOD_US = 100_000;
const V1 = '/sys/fs/cgroup/cpu';

/** A cgroup of its own for one process, as a container with a CPU limit has. It needs root. */
export class QuotaGroup {
  readonly #folder: string;
  #before = 0;

  constructor(pid: number, cores: number) {
    const v1 = existsSync(`${V1}/cpu.cfs_quota_us`);
    const quotaUs = Math.round(cores * PERIOD_US);
    this.#folder = `${v1 ? V1 : '/sys/fs/cgroup'}/frame-pacer-bench-${pid}`;
    try {
      mkdirSync(this.#folder);
    } catch (cause) {
      throw new Error('The quota scenario needs Linux, and root to make a cgroup', { cause });
    }
    if (v1) writeFileSync(`${this.#folder}/cpu.cfs_quota_us`, `${quotaUs}`);
    else writeFileSync(`${this.#folder}/cpu.max`, `${quotaUs} ${PERIOD_US}`);
    writeFileSync(`${this.#folder}/cgroup.procs`, `${pid}`);
  }

  get throttles(): number {
    const stat = readFileSync(`${this.#folder}/cpu.stat`, 'utf8');
    return Number(/nr_throttled (\d+)/.exec(stat)?.[1]) - this.#before;
  }

  /** Leaves out the throttles so far, such as those of the warm-up. */
  resetThrottles(): void {
    this.#before += this.throttles;
  }

  /** Its process must have ended. */
  remove(): void {
    rmdirSync(this.#folder);
  }
}
