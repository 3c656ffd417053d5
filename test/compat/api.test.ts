// Holds the API of version 0.1.0. Anything may be added, but nothing here may need a change.
// The files in released/ were made by that version.

import { createRequire } from 'node:module';
import { expect, test } from 'vitest';
import { runCommand } from '../support/run-node';
import released from './released/exports.json';

const require = createRequire(__filename);
const node = (...args) => runCommand(process.execPath, args);

/** `member` is a method's name, or an accessor's after "get " or "set ". It may be inherited. */
function has(prototype, member) {
  const [name, kind = 'value'] = member.split(' ').reverse();
  const key = name.startsWith('Symbol.') ? Symbol[name.slice('Symbol.'.length)] : name;
  const descriptor = prototype && Object.getOwnPropertyDescriptor(prototype, key);
  if (descriptor) return typeof descriptor[kind] === 'function';
  return prototype ? has(Object.getPrototypeOf(prototype), member) : false;
}

test.each(Object.entries(released))('%s keeps its exports and their members', (entry, exports) => {
  const today = require(entry);
  const missing = Object.entries(exports).flatMap(([name, members]) => {
    if (typeof today[name] !== 'function') return [name];
    return members
      .filter((member) => !has(today[name].prototype, member))
      .map((member) => `${name}: ${member}`);
  });
  expect(missing).toEqual([]);
});

test('an ES module can import each of them by name, and package.json can be read', async () => {
  const imports = Object.entries(released).map(([entry, exports], n) => {
    const names = Object.keys(exports).map((name) => `${name} as ${name}${n}`);
    return `import { ${names} } from '${entry}';`;
  });
  expect(await node('--input-type=module', '-e', imports.join('\n'))).toMatchObject({
    code: 0,
    stderr: '',
  });
  expect(require('frame-pacer/package.json').bin).toHaveProperty('frame-pacer');
});

test('the released types, and a program written against them, still compile', async () => {
  const result = await node('node_modules/typescript/bin/tsc', '-p', 'test/compat/program');
  expect(result).toMatchObject({ code: 0, stdout: '' });
});

test('that program, which passes every released option, still runs', async () => {
  const result = await node('node_modules/tsx/dist/cli.mjs', 'test/compat/program/main.ts');
  expect(result).toMatchObject({ code: 0, stdout: 'done\n', stderr: '' });
});
