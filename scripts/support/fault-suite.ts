import { hostTests } from './host-tests';
import { fail, run } from './shell';

export interface FaultSuiteOptions {
  /** Arguments for vitest, such as a part of a test file's name. */
  filters?: string[];
  /** `NAME=value` for the programs under test, and not for vitest. */
  programEnv?: string[];
}

/** Runs test/hosts/stress, whose harness.ts says what each size means. */
export function runFaultSuite(
  size: 'full' | 'short' | 'sanitized',
  { filters = [], programEnv = [] }: FaultSuiteOptions,
): void {
  if (process.platform !== 'linux') fail('The fault suite needs Linux: it reads /proc');
  const env = { ...process.env, STRESS_SIZE: size, STRESS_ENV: JSON.stringify(programEnv) };
  run(...hostTests('stress', filters), { env });
}
