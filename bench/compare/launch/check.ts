// Runs the quick check, which needs neither SDL nor the peers.

import { compileAndRun } from './compile';

compileAndRun('check');
