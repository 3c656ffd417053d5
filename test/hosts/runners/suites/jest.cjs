require('./scenarios.cjs')({
  test,
  install: () => jest.useFakeTimers(),
  remove: () => jest.useRealTimers(),
  advance: (ms) => jest.advanceTimersByTimeAsync(ms),
  forget: () => jest.resetModules(),
});
