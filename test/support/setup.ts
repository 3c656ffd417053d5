import fc from 'fast-check';

// Seeded, so that a failure repeats. Set TEST_SEED to explore other inputs.
fc.configureGlobal({ seed: Number(process.env.TEST_SEED ?? 20_261_225), numRuns: 200 });
