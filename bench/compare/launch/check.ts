// Runs the quick check, which needs neither the released build nor the peers.

import { compileAndRun } from './compile';

compileAndRun('check');
