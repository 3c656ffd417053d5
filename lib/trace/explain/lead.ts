// The first lines of a report, for the terminal and the page alike. They say what is stuck, then
// which delays cost something, or else that the run was healthy.

import { type Evidence, REAL_TIME, STUCK_MS, type Stuck } from '../evidence';
import type { CulpritGroup, Findings } from './findings';
import { frameAt } from './frames';
import type { Survey } from './survey';
import { counted, frameName, losses, milliseconds, seconds } from './words';

export interface Lead {
  kind: 'stuck' | 'lost' | 'unsure' | 'healthy';
  text: string;
}

/** The most lines of each kind, and the most loops that one line names. */
const MOST = 3;
const NO_FRAMES =
  'No loop ran: no FrameLimiter or GameLoop was seen to finish a frame. Either none was started, or its process did not get NODE_OPTIONS, as in a container, or ignores it, as a packaged Electron app does: there, call recordFrames().';

const alarm = (text: string): Lead => ({ kind: 'stuck', text });
const unsure = (text: string): Lead => ({ kind: 'unsure', text });

export function stuckLead(stuck: Stuck, label = stuck.loop.name ?? `loop ${stuck.loop.id}`): Lead {
  const since = `in ${frameName(stuck)} for ${seconds(stuck.forMs)}`;
  if (stuck.isAbandoned) {
    const why = 'its callback was awaiting something when Node ran out of work and exited';
    return alarm(`${label} never finished ${frameName(stuck)}: ${why}.`);
  }
  const doubt = 'Or it was paused, or left without stop().';
  if (!stuck.hasCallback) return unsure(`${label} may be stuck: it has been ${since}. ${doubt}`);
  return alarm(`${label} has been stuck ${since}: its callback has not finished.`);
}

/** A thread in an endless loop can write nothing, so its silence is the only sign. */
function silenceLead({ stored, threadId, endMs, seenMs = NaN }: Evidence, { loops }: Survey) {
  const last = stored.length > 0 ? frameAt(stored, stored.length - 1) : undefined;
  // A healthy loop that uses `waitSync()` is silent for a whole period at a time.
  const periodMs = last?.loop.base === REAL_TIME ? last.periodMs * last.scale : 0;
  if (!(endMs - seenMs > STUCK_MS + periodMs)) return [];
  const time = `for the last ${seconds(endMs - seenMs)}`;
  const clue = last
    ? `The last frame on record is ${frameName(last)} of ${loops.get(last.loop)?.label}, but any loop or other code may have run after it.`
    : 'No frame had finished by then.';
  return threadId > 0
    ? unsure(`A worker was silent ${time}: it was terminated, or it is stuck. ${clue}`)
    : alarm(`The program was stuck ${time}, in an endless loop or a blocking call. ${clue}`);
}

function costOf({ lostSlots, droppedTicks, lateTicks }: CulpritGroup): string {
  const lost = losses(lostSlots, droppedTicks);
  const late = `ran ${counted(lateTicks, 'tick')} late`;
  if (lateTicks > 0) return lost ? `lost ${lost}, and ${late}` : `${late}, but dropped none`;
  return lost ? `lost ${lost}` : 'fell a period or more behind';
}

/** The first few lines of one kind, and then a line that counts the others. */
function firstOf(all: Lead[], kind: Lead['kind'], noun: string): Lead[] {
  const leads = all.filter((lead) => lead.kind === kind);
  const text = `The same goes for at least ${counted(leads.length - MOST, `more ${noun}`)}.`;
  return leads.length > MOST ? [...leads.slice(0, MOST), { kind, text }] : leads;
}

/** `droppers` are the loops that dropped ticks, with the one that dropped most first. */
export function leadOf(findings: Findings, droppers: Findings['loops'], survey: Survey): Lead[] {
  const { totals, stuck, culprits, incidents } = findings;
  const silences = survey.threads.flatMap((thread) => silenceLead(thread, survey));
  const loops = stuck.map((each) => stuckLead(each, each.label));
  const lost = culprits.slice(0, MOST).flatMap((group) => {
    const text = `Because of ${group.words}, loops ${costOf(group)}. At worst, ${group.worstWords}.`;
    return group.costly ? text : [];
  });
  const named = droppers
    .slice(0, MOST)
    .map((one) => `${Math.round(one.droppedTicks)} in ${one.label}`);
  if (droppers.length > MOST)
    named.push(`and some in ${counted(droppers.length - MOST, 'more loop')}`);
  if (named.length > 0) lost.push(`Dropped ticks: ${named.join(', ')}.`);
  const lead = [
    ...firstOf([...loops, ...silences], 'stuck', 'loop'),
    ...firstOf(loops, 'unsure', 'loop'),
    ...lost.map((text): Lead => ({ kind: 'lost', text })),
    ...firstOf(silences, 'unsure', 'worker'),
  ];
  if (lead.some(({ kind }) => kind !== 'unsure')) return lead;

  if (totals.frames === 0) return lead.length > 0 ? lead : [unsure(NO_FRAMES)];
  const worstMs = incidents[0]?.latenessMs;
  const fact = `lost a slot or a tick${worstMs ? `, and the longest delay was ${milliseconds(worstMs)}` : ''}.`;
  const isSure = lead.length === 0 && !survey.threads.some(({ hasGaps }) => hasGaps);
  if (isSure) return [{ kind: 'healthy', text: `The run was healthy: no loop ${fact}` }];
  return [...lead, unsure(`As far as was recorded, no loop ${fact}`)];
}
