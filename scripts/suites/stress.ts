// The fault suite. With --short it has fewer terminations, and a soak of seconds.

import { parseArgs } from 'node:util';
import { runFaultSuite } from '../support/fault-suite';

const { values, positionals } = parseArgs({
  options: { short: { type: 'boolean' } },
  allowPositionals: true,
});

runFaultSuite(values.short ? 'short' : 'full', { filters: positionals });
