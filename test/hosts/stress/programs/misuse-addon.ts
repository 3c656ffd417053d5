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

function call(addon, name, args, mustRefuse) {
  calls += 1;
  const describe = () => `${name}(${args.map((value) => inspect(value))})`;
  try {
    addon[name].apply(args[0], args);
    if (mustRefuse) problems.push(`${describe()} was accepted`);
  } catch (error) {
    if (!(error instanceof TypeError)) problems.push(`${describe()} threw ${error}`);
  }
}

function misuse(addon) {
  for (const [name, values] of Object.entries(REFUSED)) {
    for (const value of values) call(addon, name, [value], true);
  }
  for (const value of NOT_NUMBERS) {
    call(addon, 'wakeAt', [0, value], true);
    call(addon, 'wakeAt', [value, 0], true);
  }
  for (const time of NUMBERS) {
    for (const decoy of NUMBERS) addon.wakeAt(time, decoy);
  }
  // Whatever else is exported, and whatever is accepted, must at least do no harm.
  for (const name of Object.keys(addon).filter((name) => typeof addon[name] === 'function')) {
    for (const value of [...WRONG_TYPES, ...NUMBERS]) call(addon, name, [value, value], false);
  }
}

async function main() {
  const addon = load();
  misuse(addon);
  if (addon.wakeAt(0)) problems.push('wakeAt promised a wake with no waker open');

  let listener = () => {};
  const open = input.waker === 'thread' ? 'openThreadWaker' : 'openLoopWaker';
  const opened = addon[open](() => listener());
  call(addon, 'openLoopWaker', [trap], true);
  call(addon, 'openThreadWaker', [trap], true);
  misuse(addon);

  addon.keepAlive(true);
  // Whatever the decoy is, the wake comes, and a call that is refused leaves it in place.
  for (const decoyInMs of [undefined, -Infinity, -1, 2, 5, 1e9, Infinity]) {
    const start = addon.now();
    const deadline = start + 5;
    if (decoyInMs === undefined) addon.wakeAt(deadline);
    else addon.wakeAt(deadline, start + decoyInMs);
    call(addon, 'wakeAt', [Infinity, NaN], true);
    // A wake that the misuse asked for may still be on its way.
    await new Promise((resolve) => {
      listener = () => addon.now() >= deadline && resolve();
    });
  }
  addon.keepAlive(false);
  const spinTo = addon.now() + 1;
  const spun = addon.spinUntil(spinTo);
  if (!(spun >= spinTo && spun <= addon.now())) problems.push(`A spin to ${spinTo} gave ${spun}`);
  report({ opened, calls, problems });
}

main();
