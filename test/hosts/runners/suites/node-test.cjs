const { mock, test } = require('node:test');
const defineScenarios = require('./scenarios.cjs');

const realImmediate = setImmediate;

defineScenarios({
  test,
  install: () => mock.timers.enable(),
  remove: () => mock.timers.reset(),
  // One tick() runs no timer that is set during it, and no promise.
  async advance(ms) {
    for (let passed = 0; passed < ms; passed++) {
      mock.timers.tick(1);
      await new Promise((resolve) => realImmediate(resolve));
    }
  },
  forget: defineScenarios.clearRequireCache,
});
