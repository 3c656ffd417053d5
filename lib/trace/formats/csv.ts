import type { Evidence } from '../evidence';
import { type ExplainedFrame, type Explanation, explainFrames } from '../explain/frames';
import type { Site } from '../types';

const HEAD =
  'pid,thread,loop,name,count,slot,deadline_ms,time_ms,delta_ms,lateness_ms,lead_ms,work_ms,' +
  'skipped,miss,culprit,culprit_ms,culprit_detail,function,file,line,tick,ticks\n';

/** A spreadsheet would run a cell that begins like a formula, even in quotes. */
function textCell(text = ''): string {
  const inert = /^(\s*[=+\-@]|[\t\r])/.test(text) ? `'${text}` : text;
  return /[",;\t\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

function detailOf({ culprit }: Explanation): string | undefined {
  if (culprit.kind === 'loop') return culprit.name ?? `loop ${culprit.loop}`;
  if (culprit.kind === 'gc') return culprit.collection;
  if (culprit.kind !== 'os') return undefined;
  if (culprit.stopped) return 'stopped';
  return culprit.throttled ? 'throttled' : undefined;
}

function missCells(miss: Explanation): string {
  const site = miss.culprit as Partial<Site>;
  const texts = [detailOf(miss), site.function, site.file].map((text) => textCell(text));
  return [miss.cause, miss.culprit.kind, miss.culpritMs.toFixed(4), ...texts, site.line].join(',');
}

function lineOf({ pid, threadId }: Evidence, frame: ExplainedFrame): string {
  const { loop, deadline, time, deltaMs, latenessMs, leadMs, workMs, miss } = frame;
  const times = [deadline, time, deltaMs, latenessMs, leadMs, workMs].map((ms) => ms.toFixed(4));
  const who = `${pid},${threadId},${loop.id},${textCell(loop.name)}`;
  const why = miss ? missCells(miss) : ',,,,,,';
  const ticks = loop.isGame ? `${frame.tick ?? ''},${frame.ticks}` : ',';
  return `${who},${frame.count},${frame.slot},${times.join(',')},${frame.skipped},${why},${ticks}\n`;
}

export function* csvText(threads: Evidence[]): Generator<string | undefined> {
  yield HEAD;
  for (const thread of threads)
    for (const frame of explainFrames(thread)) yield frame && lineOf(thread, frame);
}
