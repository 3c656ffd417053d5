// `aheadMs: 'auto'` runs a client's clock ahead of the server's by the time that a message takes to
// get there, so that the client's input arrives before the tick that it is meant for.

import { nearestRank } from '../stats/summary';

/** The share of messages that may arrive too late. */
const LATE_SHARE = 0.02;
const KEPT_PINGS = 256;
/** With fewer pings than this, nothing is known of their spread. */
const FEW_PINGS = 8;
/** With fewer than this, the slowest 2% are too few to count, and are inferred from the rest. */
const MANY_PINGS = 100;
/**
 * This many of the latest pings cap the result, so that it soon falls after a slow spell.
 */
const RECENT_PINGS = 40;
/**
 * Added to the result, since a message must arrive before its time, and timers are a little late.
 */
const MARGIN_MS = 2;

/** Learns from pings how long all but the slowest messages take to reach the source. */
export class AutoAhead {
  readonly #delays: number[] = [];
  #sentAt = -Infinity;
  #receivedAt = -Infinity;

  /**
   * Takes a ping. `arrivedAt` is when it reached the source. All three times are the base clock's.
   */
  observe(sentAt: number, arrivedAt: number, receivedAt: number): void {
    // Pings that queued up behind a stall come back together, and count as the one event they are.
    const wasQueued = receivedAt - this.#receivedAt < (sentAt - this.#sentAt) / 2;
    this.#sentAt = sentAt;
    this.#receivedAt = receivedAt;
    if (wasQueued) return;
    this.#delays.push(arrivedAt - sentAt);
    if (this.#delays.length > KEPT_PINGS) this.#delays.shift();
  }

  get ms(): number {
    if (this.#delays.length === 0) return 0;
    const recent = Float64Array.from(this.#delays.slice(-RECENT_PINGS)).sort();
    const usualMs = nearestRank(recent, 500);
    if (recent.length < FEW_PINGS) return 1.5 * usualMs + MARGIN_MS;
    const limitMs = usualMs + 2 * (nearestRank(recent, 1000) - usualMs);
    return Math.min(slowMs(Float64Array.from(this.#delays).sort()), limitMs) + MARGIN_MS;
  }
}

/** The 98th percentile of sorted delays. The very slowest, which may be a stall, plays no part. */
function slowMs(delays: Float64Array): number {
  const { length } = delays;
  if (length >= MANY_PINGS) return delays.at(-Math.round(LATE_SHARE * length)) as number;
  // In an exponential tail, the 90th percentile lies halfway from the median to the 98th.
  const ninetiethMs = delays[Math.min(length - 2, Math.floor(0.9 * length))] as number;
  return 2 * ninetiethMs - nearestRank(delays, 500);
}
