// Calls the addon directly, with what the library would never hand it.

import { inspect } from 'node:util';
import { backendInfo } from 'frame-pacer';
import { input, report } from '../probe';

const trap = () => {
  throw new Error('The addon ran code that a value supplied');
};
const WRONG_TYPES = [
  ...[undefined, null, '', '1', 1n, Symbol('1'), [], [1], new Number(1), new Float64Array(1)],
  ...[Object.create(null), { valueOf: trap, toString: trap }, NaN],
];
const FAR = [1e9, 2 ** 53, 2 ** 63, 1e300, Number.MAX_VALUE, Infinity];
const NUMBERS = [0, -0, 0.5, -1, 3, Number.MIN_VALUE, ...FAR, ...FAR.map((far) => -far)];
const NOT_NUMBERS = [...WRONG_TYPES, true, trap];

const REFUSED = {
  shiftClock: [...NOT_NUMBERS, 1e300, -1e300, Infinity, -Infinity],
  sleepUntil: [...NOT_NUMBERS, ...FAR],
  spinUntil: [...NOT_NUMBERS, ...FAR],
  wakeAt: NOT_NUMBERS,
  keepAlive: [...WRONG_TYPES, ...NUMBERS, trap],
  setPriority: [...NOT_NUMBERS, ...NUMBERS.filter((number) => number !== 0)],
  openLoopWaker: [...WRONG_TYPES, ...NUMBERS, true],
  openThreadWaker: [...WRONG_TYPES, ...NUMBERS, true],
};

const problems = [];
let calls = 0;

/** Each load is a new instance, with no waker open. */
function load() {
  const module = { exports: {} };
  process.dlopen(module, backendInfo().addonPath);
  return module.exports;
}

function call(addon, name, value, mustRefuse) {
  calls += 1;
  try {
    addon[name].call(value, value, value);
    if (mustRefuse) problems.push(`${name} took ${inspect(value)}`);
  } catch (error) {
    if (!(error instanceof TypeError)) problems.push(`${name}(${inspect(value)}) threw ${error}`);
  }
}

function misuse(addon) {
  for (const [name, values] of Object.entries(REFUSED)) {
    for (const value of values) call(addon, name, value, true);
  }
  // Whatever else is exported, and whatever is accepted, must at least do no harm.
  for (const name of Object.keys(addon)) {
    for (const value of [...WRONG_TYPES, ...NUMBERS]) call(addon, name, value, false);
  }
}

async function main() {
  const addon = load();
  misuse(addon);
  if (addon.wakeAt(0)) problems.push('wakeAt promised a wake with no waker open');

  let listener = () => {};
  const open = input.waker === 'thread' ? 'openThreadWaker' : 'openLoopWaker';
  const opened = addon[open](() => listener());
  call(addon, 'openLoopWaker', trap, true);
  call(addon, 'openThreadWaker', trap, true);
  misuse(addon);

  const deadline = addon.now() + 5;
  addon.keepAlive(true);
  addon.wakeAt(deadline);
  // A wake that the misuse asked for may still be on its way.
  await new Promise((resolve) => {
    listener = () => addon.now() >= deadline && resolve();
  });
  addon.keepAlive(false);
  report({ opened, calls, problems });
}

main();
