// Holds the API of each release. Anything may be added, and a change here needs an upgrade step in
// the changelog. Each folder in released/ was made by the commit that it is named after.

import { createRequire } from 'node:module';
import { expect, test } from 'vitest';
import { runCommand } from '../support/run-node';
import second from './released/5ad759f/exports.json';
import first from './released/94ce596/exports.json';

const released = [first, second].flatMap(Object.entries);
/** Every other export is a function or a class. */
const OBJECTS = ['systemClock', 'timerClock'];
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

test.each(released)('%s keeps its exports and their members', (entry, exports) => {
  const today = require(entry);
  const missing = Object.entries(exports).flatMap(([name, members]) => {
    const isFunction = typeof today[name] === 'function';
    if (isFunction === OBJECTS.includes(name)) return [name];
    const owner = isFunction ? today[name].prototype : today[name];
    return members.filter((member) => !has(owner, member)).map((member) => `${name}: ${member}`);
  });
  expect(missing).toEqual([]);
});

test('an ES module can import each of them by name, and package.json can be read', async () => {
  const imports = released.map(([entry, exports], n) => {
    const names = Object.keys(exports).map((name) => `${name} as ${name}${n}`);
    return `import { ${names} } from '${entry}';`;
  });
  expect(await node('--input-type=module', '-e', imports.join('\n'))).toMatchObject({
    code: 0,
    stderr: '',
  });
  expect(require('frame-pacer/package.json').bin).toHaveProperty('frame-pacer');
});

test('the released types, and programs written against them, still compile', async () => {
  const result = await node('node_modules/typescript/bin/tsc', '-p', 'test/compat/program');
  expect(result).toMatchObject({ code: 0, stdout: '' });
});

test.each(['94ce596', '5ad759f'])('the program written for %s still runs', async (commit) => {
  const result = await node(
    'node_modules/tsx/dist/cli.mjs',
    `test/compat/program/${commit}/main.ts`,
  );
  expect(result).toMatchObject({ code: 0, stdout: 'done\n', stderr: '' });
});
