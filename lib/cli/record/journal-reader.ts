// Reads the journals of all threads as they grow, within one bound on memory.

import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join, parse } from 'node:path';
import { FRAME, hrtimeMs } from '../../trace/evidence';
import type { Thread } from '../../trace/explain/ledger';
import { Stalls } from '../../trace/explain/stalls';
import type { Ring } from '../../trace/ring';
import { LEAST_CAPACITY, Store } from '../../trace/store';
import { decodeBatches, type Progress, STALE_MS } from './journal';

const READ_EVERY_MS = 200;
/** If a journal has not grown in this many readings, its thread is taken to have ended. */
const ENDED_AFTER = (2 * STALE_MS) / READ_EVERY_MS;
/** Ended threads keep totals for `mostLoops` in all. Each thread also costs `loopsPerThread`. */
const ENDED = { mostLoops: 50_000, loopsPerThread: 50 };

/** Each part has its own copy of a loop or a function. This makes the copies one object again. */
class KnownTags {
  readonly #known = new Map<string, WeakRef<object>>();
  readonly #forget = new FinalizationRegistry<string>((key) => {
    if (!this.#known.get(key)?.deref()) this.#known.delete(key);
  });

  share<Tag>(tag: Tag): Tag {
    if (typeof tag !== 'object' || tag === null) return tag;
    const key = JSON.stringify(tag);
    const known = this.#known.get(key)?.deref();
    if (known) return known as Tag;
    this.#known.set(key, new WeakRef(tag));
    this.#forget.register(tag, key);
    return tag;
  }
}

/** What has been read of one thread's journal. */
class Journal {
  readonly #tags = new KnownTags();
  progress: Progress | undefined;
  worstMs = 0;
  /** The `hrtimeMs()` at which its process was last found to be running. */
  aliveAt = -Infinity;
  /** The `hrtimeMs()` at which a worker ended, according to its parent. */
  exitedAt = Infinity;
  /** The name and size of its newest part, and for how many readings they have stayed the same. */
  newest = { state: '', readings: 0 };

  constructor(readonly store: Store) {}

  get hasEnded(): boolean {
    return this.newest.readings >= ENDED_AFTER;
  }

  read(part: Buffer): void {
    const tags: unknown[] = [];
    for (const [head, values] of decodeBatches(part)) {
      this.progress = head;
      for (const stuck of head.thread.stuck ?? []) stuck.loop = this.#tags.share(stuck.loop);
      for (const tag of head.newTags) tags.push(this.#tags.share(tag));
      let at = 0;
      for (const [name, rows] of head.tables) {
        const ring: Ring<unknown> = this.store.tables[name];
        for (let row = 0; row < rows; row++, at += ring.width) {
          ring.add(tags[values[at++] as number], values, at);
          const lateMs = name === 'frames' ? (values[at + FRAME.latenessMs] as number) : 0;
          if (lateMs > this.worstMs) this.worstMs = lateMs;
        }
      }
      this.store.catchUp();
    }
  }

  /** Returns undefined for a thread that made a loop, but exited without starting a frame. */
  thread(endedAt: number, share: number | undefined): Thread | undefined {
    const { added } = this.store.tables.frames;
    if (!this.progress) return undefined;
    // A process that was killed early has been silent since, but was not stuck.
    const goneAt = Math.min(endedAt, this.exitedAt, this.aliveAt + READ_EVERY_MS);
    const { thread, frames, endMs = goneAt - thread.originMs } = this.progress;
    if (added === 0 && 'endMs' in this.progress && !thread.stuck?.length) return undefined;
    const evidence = this.store.evidence(thread, Math.max(endMs, thread.seenMs ?? 0), share);
    if (frames === added) return evidence;
    const unread = `${frames - added} frames came faster than they could be read, and are in no figure.`;
    return { ...evidence, notes: [...evidence.notes, unread], hasGaps: true };
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** Divides `total` frames evenly among threads. What one does not need goes to the others. */
function shareOut(journals: Journal[], total: number): Map<Journal, number> {
  const added = ({ store }: Journal): number => store.tables.frames.added;
  const running = journals.filter(({ hasEnded }) => !hasEnded);
  // Half is reserved for the threads that still run, however many others have ended.
  let reserved = running.reduce((sum, journal) => Math.min(total / 2, sum + added(journal)), 0);
  const shares = new Map<Journal, number>();
  for (const group of [journals.filter(({ hasEnded }) => hasEnded), running]) {
    for (const [index, journal] of group.sort((a, b) => added(a) - added(b)).entries()) {
      const share = Math.max(1, Math.floor((total - reserved) / (group.length - index)));
      shares.set(journal, share);
      total -= Math.min(share, added(journal));
    }
    reserved = 0;
  }
  return shares;
}

export class JournalReader {
  readonly #journals = new Map<string, Journal>();
  readonly #forgotten = { threads: 0, worstMs: 0 };
  readonly #timer = setInterval(() => {
    try {
      this.read(false);
    } catch {
      // `finish()` meets the same fault, and reports it.
      clearInterval(this.#timer);
    }
  }, READ_EVERY_MS).unref();

  constructor(
    private readonly folder: string,
    private readonly maxFrames: number,
  ) {}

  /** Reads and deletes the parts that are complete. With `all`, it reads the growing ones too. */
  read(all: boolean): void {
    const parts = readdirSync(this.folder).sort().map(parse);
    for (const [index, { name, base, ext }] of parts.entries()) {
      const path = join(this.folder, base);
      if (ext === '.exited') {
        // This note sorts after the worker's own parts, so its journal is known by now.
        const [, own] = [...this.#journals].findLast(([key]) => key.startsWith(`${name}-`)) ?? [];
        if (own) own.exitedAt = Number(readFileSync(path, 'utf8'));
        rmSync(path);
        continue;
      }
      const journal = this.#journals.get(name) ?? new Journal(new Store(this.maxFrames));
      this.#journals.set(name, journal);
      try {
        if (!all && name !== parts[index + 1]?.name) {
          const state = `${base} ${statSync(path).size}`;
          if (state !== journal.newest.state) journal.newest = { state, readings: 0 };
          if (++journal.newest.readings < ENDED_AFTER) continue;
        }
        journal.read(readFileSync(path));
      } catch (error) {
        // A thread that is far ahead deletes its own oldest parts.
        if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
      }
      if (!all) rmSync(path, { force: true });
      this.#keepWithinBound();
    }
    for (const [name, journal] of this.#journals) {
      if (isRunning(Number.parseInt(name, 10))) journal.aliveAt = hrtimeMs();
    }
  }

  /** Gives each thread that ran a frame. `endedAt` is the `hrtimeMs()` at which the program ended. */
  finish(endedAt: number): Thread[] {
    clearInterval(this.#timer);
    this.read(true);
    const shares = shareOut([...this.#journals.values()], this.maxFrames);
    const threads = [...shares].flatMap(
      ([journal, share]) => journal.thread(endedAt, shares.size > 1 ? share : undefined) ?? [],
    );
    const { threads: count, worstMs } = this.#forgotten;
    const forgotten = `${count} threads that ended early are in no figure. None of their frames began more than ${worstMs.toFixed(1)} ms late.`;
    const first = count > 0 && threads[0];
    if (first) threads[0] = { ...first, notes: [forgotten, ...first.notes], hasGaps: true };
    return threads.sort((a, b) => a.pid - b.pid || a.threadId - b.threadId);
  }

  #keepWithinBound(): void {
    const ended = [...this.#journals].filter(([, { hasEnded }]) => hasEnded);
    let loops = 0;
    for (const [name, { store, worstMs }] of ended.sort(([, a], [, b]) => b.worstMs - a.worstMs)) {
      loops += ENDED.loopsPerThread + (store.past?.loops.size ?? 0);
      if (loops <= ENDED.mostLoops) continue;
      this.#journals.delete(name);
      this.#forgotten.threads += 1;
      this.#forgotten.worstMs = Math.max(this.#forgotten.worstMs, worstMs);
    }
    const journals = [...this.#journals.values()];
    const shares = shareOut(journals, Math.max(this.maxFrames, LEAST_CAPACITY));
    for (const [{ store }, share] of shares) store.cutDownTo(share);
    Stalls.keepWorstOf(journals.flatMap(({ store }) => store.past?.stalls ?? []));
  }
}
