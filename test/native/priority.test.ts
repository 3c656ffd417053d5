import { describe, expect, test } from 'vitest';
import { runProgram } from './program';

describe.runIf(process.platform === 'linux')("each system's priority code, on Linux", () => {
  test.for(['linux', 'posix'])(
    '%s: two copies restore the thread, in every order',
    async (system, context) => {
      const args = ['-pthread', 'test/native/two_copies_test.cc', `native/${system}/priority.cc`];
      expect(await runProgram(context, system, args)).toMatch(/ANicedThreadIsRestored/);
    },
  );

  test('darwin: levels take effect and are undone, on a model of its kernel', async (context) => {
    const folder = 'test/conformance/darwin';
    const args = [`-I${folder}/include`, `${folder}/priority_test.cc`, 'native/darwin/priority.cc'];
    expect(await runProgram(context, 'darwin', args)).toMatch(/TwoCopiesRestoreTheOriginal/);
  });
});
