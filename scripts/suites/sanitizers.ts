// Builds the native code with each sanitizer, and runs it twice: in the test programs of
// test/native, and as the addon inside Node, under the fault suite.

import { execFileSync } from 'node:child_process';
import { basename, isAbsolute, join } from 'node:path';
import { runFaultSuite } from '../support/fault-suite';
import { flagsOf, sourcesOf } from '../support/native-build';
import { fail, filesIn, freshFolder, requireTool, run, runAll } from '../support/shell';

interface Sanitizer {
  flags: string[];
  runtime: string;
  /** Node is not instrumented, so it needs options that the test programs do not. */
  optionsInNode: string[];
  /** Selects the part of the fault suite that is worth the slowdown. */
  faults: string[];
}

// Before GCC 14, a runtime takes the bytes before a loaded library's thread_local block for its
// bounds if the block lies 16 bytes into a page, and the leak check then crashes in one heap
// layout of 128: https://github.com/google/sanitizers/issues/1322
const NO_TLS_GUESS = 'intercept_tls_get_addr=0';

const SANITIZERS: Record<string, Sanitizer> = {
  address: {
    // The vptr check opens a pipe, so it raises a false alarm in the test that has no file left.
    flags: ['-fsanitize=address,undefined,float-cast-overflow', '-fno-sanitize=vptr'],
    runtime: 'libasan.so',
    optionsInNode: [`ASAN_OPTIONS=${NO_TLS_GUESS}`],
    faults: ['workers', 'exit', 'resources'],
  },
  thread: {
    // An addon that is unloaded and loaded again at the same address would seem to race itself.
    flags: ['-fsanitize=thread', '-Wl,-z,nodelete'],
    runtime: 'libtsan.so',
    // V8's atomics are invisible, so its calls to memcpy and free would look like races.
    optionsInNode: [`TSAN_OPTIONS=ignore_interceptors_accesses=1:${NO_TLS_GUESS}`],
    faults: ['workers', 'exit', '--testNamePattern=with thread'],
  },
};

/** These call Node-API, so only the addon can link them. */
const BINDINGS = /(addon|waker)\.cc$/;

function findRuntime(name: string): string {
  const path = execFileSync('g++', [`-print-file-name=${name}`], { encoding: 'utf8' }).trim();
  return isAbsolute(path) ? path : fail(`g++ has no ${name}: install its sanitizer libraries`);
}

async function check(name: string, sanitizer: Sanitizer): Promise<void> {
  const { flags, runtime, optionsInNode, faults } = sanitizer;
  console.error(`Building with ${flags[0]}`);
  const preload = findRuntime(runtime);
  const folder = freshFolder('sanitizers', name);
  const compiler = [
    ...['g++', '-g', '-fPIC', '-pthread', '-fno-sanitize-recover=all'],
    ...flags,
    ...flagsOf('linux'),
  ];
  const programOf = (source: string): string => join(folder, basename(source, '.cc'));
  const objectOf = (source: string): string => `${programOf(source)}.o`;
  const link = (sources: string[], output: string): string[] => [
    ...compiler,
    ...sources.map(objectOf),
    ...['-o', output],
  ];

  const library = sourcesOf('linux');
  const standalone = library.filter((source) => !BINDINGS.test(source));
  const tests = filesIn('test/native', /_test\.cc$/);
  const addon = join(folder, 'frame_pacer.node');
  await runAll(
    [...library, ...tests].map((source) => [...compiler, '-c', source, '-o', objectOf(source)]),
  );
  await runAll([
    [...link(library, addon), '-shared'],
    ...tests.map((test) => link([test, ...standalone], programOf(test))),
  ]);

  for (const test of tests) run(programOf(test), [], { timeout: 120_000 });
  runFaultSuite('sanitized', {
    programEnv: [`LD_PRELOAD=${preload}`, `FRAME_PACER_ADDON=${addon}`, ...optionsInNode],
    filters: faults,
  });
}

async function main(names: string[]): Promise<void> {
  if (process.platform !== 'linux') fail('The sanitizer run needs Linux');
  requireTool('g++', 'apt-get install g++');
  for (const name of names) {
    await check(name, SANITIZERS[name] ?? fail(`Choose from: ${Object.keys(SANITIZERS)}`));
  }
}

main(process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SANITIZERS));
