import type { LoopReading } from '../protocol';
import { contextOf, setText } from './dom';

/** Every graph shows this much either side of its target, so that they can be compared. */
const RANGE_MS = 3;

/** Returns a function that plots a loop's frame times in the section with this selector. */
export function graphIn(section: string): (reading: LoopReading) => void {
  const context = contextOf(`${section} canvas`);
  const { clientWidth: width, clientHeight: height } = context.canvas;
  const colour = getComputedStyle(context.canvas).color;

  return ({ periodMs, recentMs, fps, p99Ms, medianJitterMs }) => {
    const plot = (valuesMs: number[], style: string, dash: number[] = []): void => {
      context.beginPath();
      valuesMs.forEach((ms, index) => {
        const offset = Math.min(1, Math.max(-1, (ms - periodMs) / RANGE_MS));
        context.lineTo(
          (index / (valuesMs.length - 1)) * width,
          height / 2 - offset * (height / 2 - 1),
        );
      });
      context.strokeStyle = style;
      context.setLineDash(dash);
      context.stroke();
    };
    if (fps === null || p99Ms === undefined || medianJitterMs === undefined) return;
    context.clearRect(0, 0, width, height);
    plot([periodMs, periodMs], '#4a5578');
    plot([p99Ms, p99Ms], '#e8ecff', [3, 5]);
    plot(recentMs, colour);

    setText(`${section} .fps`, fps.toFixed(1));
    setText(`${section} .p99`, `${p99Ms.toFixed(2)} ms`);
    setText(`${section} .jitter`, `${(medianJitterMs * 1000).toFixed(0)} µs`);
    setText('#legend', `Target ${periodMs.toFixed(2)} ± ${RANGE_MS} ms. The dashed line is P99.`);
  };
}
