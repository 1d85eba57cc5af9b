// Picks the DataFrames to cache unasked. A query computes only the rows and columns that it needs, so no query shows
// what a whole DataFrame costs. A fill therefore gets a time limit, from what queries have spent on the DataFrame,
// unless the query that waits for it would do the same work itself.

import { LRUCache } from "lru-cache";
import { TRIVIAL_MS } from "../../cache/costs/decisions.js";

const MOST_REMEMBERED = 10_000;
/** A fill may take this many times what queries have spent, so one that is given up wastes a bounded share. */
const TIME_LIMIT = 2;
/** After a fill is given up, queries must spend this many times its limit before the next. */
const BACKOFF = 4;
/** The longest that a timer can wait. */
export const NO_TIME_LIMIT = 2 ** 31 - 1;

interface Spending {
  spentMs: number;
  /** Set once a fill has been tried, or the plan's whole work has proved quick. */
  neededMs?: number;
}

export class AutomaticPlans {
  /** By fingerprint. */
  readonly #spending = new LRUCache<string, Spending>({ max: MOST_REMEMBERED });

  /** How long a fill of this plan may take, or undefined if it has not cost enough to be worth one. */
  timeLimitMs(fingerprint: string): number | undefined {
    const { spentMs = 0, neededMs = TRIVIAL_MS } = this.#spending.get(fingerprint) ?? {};
    return spentMs >= neededMs ? limitAfter(spentMs) : undefined;
  }

  /** Whether a query that does the plan's whole work should fill a cache, which risks only the time to store it. */
  isWorthStoring(fingerprint: string): boolean {
    const spending = this.#spending.get(fingerprint);
    return spending !== undefined && spending.spentMs >= (spending.neededMs ?? 0);
  }

  /** Takes in a query that did the plan's whole work in little time. */
  provedQuick(fingerprint: string): void {
    const spending = this.#spending.get(fingerprint);
    if (spending) spending.neededMs ??= TRIVIAL_MS;
  }

  /** Takes in a query that computed the plan. */
  spend(fingerprint: string, ms: number): void {
    const spending = this.#spending.get(fingerprint) ?? { spentMs: 0 };
    spending.spentMs += ms;
    this.#spending.set(fingerprint, spending);
  }

  /** Takes in a fill that is about to be tried. Whether it fails, or its cache is evicted, the next must be earned. */
  attempt(fingerprint: string): void {
    const spending = this.#spending.get(fingerprint);
    if (spending) spending.neededMs = BACKOFF * limitAfter(spending.spentMs);
  }

  clear(): void {
    this.#spending.clear();
  }

  forget(fingerprint: string): void {
    this.#spending.delete(fingerprint);
  }
}

function limitAfter(spentMs: number): number {
  return TIME_LIMIT * spentMs + TRIVIAL_MS;
}
