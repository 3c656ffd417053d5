/**
 * Whether a test runner has put this timer function in place of the real one. Sinon, Jest and
 * Vitest mark each fake with its `clock`, and those of node:test are bound methods.
 */
export function isFake(timer: { name: string }): boolean {
  return 'clock' in timer || timer.name.startsWith('bound ');
}
