// Sinon has no runner, and its fake nextTick would stop another's reporter.

const sinon = require('sinon');
const defineScenarios = require('./scenarios.cjs');

const tests = [];
let clock;

defineScenarios({
  test: (name, run) => tests.push({ name, run }),
  install() {
    clock = sinon.useFakeTimers();
  },
  remove: () => sinon.restore(),
  advance: (ms) => clock.tickAsync(ms),
  forget: defineScenarios.clearRequireCache,
});

(async () => {
  for (const { name, run } of tests) {
    console.log(name);
    await run();
  }
  console.log(`${tests.length} passed`);
})();
