// The first lines of a report, for the terminal and the page alike: what is stuck, then what cost a
// slot or a tick, or else that the run was healthy.

import { type Evidence, REAL_TIME, STUCK_MS, type Stuck } from '../evidence';
import type { Findings } from './findings';
import { frameAt } from './frames';
import type { Survey } from './survey';
import { counted, frameName, losses, milliseconds, seconds } from './words';

export interface Lead {
  kind: 'stuck' | 'lost' | 'unsure' | 'healthy';
  text: string;
}

/** Of each kind of line, and of the loops in one line. */
const MOST = 3;
const NO_FRAMES =
  'No loop ran: no FrameLimiter or GameLoop was seen to finish a frame. Either none was started, or its process did not get NODE_OPTIONS, as in a container, or ignores it, as a packaged Electron app does: there, call recordFrames().';

export function stuckLead(stuck: Stuck, label = stuck.loop.name ?? `loop ${stuck.loop.id}`): Lead {
  const since = `in ${frameName(stuck)} for ${seconds(stuck.forMs)}`;
  if (stuck.hasCallback) {
    return {
      kind: 'stuck',
      text: `${label} has been stuck ${since}: its callback has not finished.`,
    };
  }
  const text = `${label} may be stuck: it has been ${since}. Or it was paused, or left without stop().`;
  return { kind: 'unsure', text };
}

/** A thread that is stuck outside an `await` can write nothing, so its silence is the only sign. */
function silenceLead(thread: Evidence, { loops }: Survey): Lead[] {
  const { stored, endMs, seenMs = NaN } = thread;
  const last = stored.length > 0 ? frameAt(stored, stored.length - 1) : undefined;
  // A blocking loop is silent for a period at a time.
  const periodMs = last?.loop.base === REAL_TIME ? last.periodMs * last.scale : 0;
  if (!(endMs - seenMs > STUCK_MS + periodMs)) return [];
  const time = `for the last ${seconds(endMs - seenMs)}`;
  const name = last && `${frameName(last)} of ${loops.get(last.loop)?.label}`;
  const clue = name ? ` The last frame on record is ${name}.` : '';
  if (thread.threadId > 0) {
    const text = `A worker was silent ${time}: it was terminated, or it is stuck.${clue}`;
    return [{ kind: 'unsure', text }];
  }
  const text = `The program was stuck ${time}, in an endless loop or a blocking call.${clue}`;
  return [{ kind: 'stuck', text }];
}

function firstOf(leads: Lead[], noun: string): Lead[] {
  const next = leads[MOST];
  if (!next) return leads;
  const text = `The same goes for at least ${counted(leads.length - MOST, `more ${noun}`)}.`;
  return [...leads.slice(0, MOST), { kind: next.kind, text }];
}

/** `droppers` are the loops that dropped ticks, with the one that dropped most first. */
export function leadOf(findings: Findings, droppers: Findings['loops'], survey: Survey): Lead[] {
  const { totals, stuck, culprits, incidents } = findings;
  const silences = survey.threads.flatMap((thread) => silenceLead(thread, survey));
  const loops = stuck.map((each) => stuckLead(each, each.label));
  const alarms = [...loops, ...silences].filter(({ kind }) => kind === 'stuck');
  const lost = culprits.slice(0, MOST).flatMap((group) => {
    const cost = losses(group) ? `lost ${losses(group)}` : 'fell a period or more behind';
    const text = `Because of ${group.words}, loops ${cost}. At worst, ${group.worstWords}.`;
    return group.costly ? text : [];
  });
  if (droppers.length > 0) {
    const named = droppers
      .slice(0, MOST)
      .map((loop) => `${Math.round(loop.droppedTicks)} in ${loop.label}`);
    if (droppers.length > MOST)
      named.push(`and some in ${counted(droppers.length - MOST, 'more loop')}`);
    lost.push(`Dropped ticks: ${named.join(', ')}.`);
  }
  const lead: Lead[] = [
    ...firstOf(alarms, 'loop'),
    ...firstOf(
      loops.filter(({ kind }) => kind === 'unsure'),
      'loop',
    ),
    ...lost.map((text): Lead => ({ kind: 'lost', text })),
    ...firstOf(
      silences.filter(({ kind }) => kind === 'unsure'),
      'worker',
    ),
  ];
  if (alarms.length + lost.length > 0) return lead;

  if (totals.frames === 0) return lead.length > 0 ? lead : [{ kind: 'unsure', text: NO_FRAMES }];
  const worstMs = incidents[0]?.latenessMs;
  const fact = `lost a slot or a tick${worstMs ? `, and the longest delay was ${milliseconds(worstMs)}` : ''}.`;
  const isSure = lead.length === 0 && !survey.threads.some(({ hasGaps }) => hasGaps);
  if (isSure) return [{ kind: 'healthy', text: `The run was healthy: no loop ${fact}` }];
  return [...lead, { kind: 'unsure', text: `As far as was recorded, no loop ${fact}` }];
}
