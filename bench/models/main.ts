// Runs the real wait policy on models of other systems' timers.

import { formatTable } from '../../lib/cli/table';
import { bestFixed, simulateAsync, simulateBlocking } from '../../sim/os/simulate';
import { TIMER_MODELS } from '../../sim/os/timer-models';

const RATES = [30, 60, 144, 240, 500, 1000];
const OTHER_WORK = 0.1;
const percent = (share: number): string => `${(100 * share).toFixed(2)}%`;

async function main(): Promise<void> {
  const rows = [
    [
      'Timer',
      'Hz',
      'Late',
      'Spin',
      'Other work: late',
      'Spin',
      'Blocking: late',
      'Spin',
      'Fixed, as good',
      'Ratio',
      'Fixed, 1% late',
    ],
  ];
  for (const [name, model] of Object.entries(TIMER_MODELS)) {
    for (const fps of RATES) {
      const run = { model, fps, seed: fps };
      const ours = await simulateAsync(run);
      const working = await simulateAsync({ ...run, otherWork: OTHER_WORK });
      const blocking = simulateBlocking(run, 'auto');
      const asGood = bestFixed(
        run,
        ({ lateShare, meanLatenessMs }) =>
          lateShare <= ours.lateShare && meanLatenessMs <= ours.meanLatenessMs,
      );
      const passable = bestFixed(run, ({ lateShare }) => lateShare <= 0.01);
      rows.push([
        name,
        String(fps),
        ...[ours, working, blocking].flatMap(({ lateShare, spinShare }) =>
          [lateShare, spinShare].map(percent),
        ),
        percent(asGood.spinShare),
        asGood.spinShare > 1e-4 ? (ours.spinShare / asGood.spinShare).toFixed(2) : '-',
        percent(passable.spinShare),
      ]);
    }
  }
  console.log(`Simulated: the real policy on a scripted timer. No figure here was measured.

${formatTable(rows)}

Late is the share of slots over 50 µs late or skipped. Spin is a share of wall time.
Other work is a handler that follows each frame, and takes a tenth of the period.
"Fixed, as good" is the spin of the smallest fixed margin with no more late slots, and no more
lateness in all. Ratio is the async spin over that. "Fixed, 1% late" is the spin of the
smallest one with at most 1% late, which may leave every other frame up to 50 µs late.`);
}

main();
