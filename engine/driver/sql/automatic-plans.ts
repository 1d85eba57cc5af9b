// Picks the DataFrames to cache unasked. A query computes only the rows and columns that it needs, so no query shows
// what a whole DataFrame costs. A fill therefore gets a time limit, from what queries have spent on the DataFrame.

import { LRUCache } from "lru-cache";
import { TRIVIAL_MS } from "../../cache/costs/decisions.js";

const MOST_REMEMBERED = 10_000;
/** A fill may take this many times what queries have spent, so one that is given up wastes a bounded share. */
const TIME_LIMIT = 2;
/** After a fill is given up, queries must spend this many times its limit before the next. */
const BACKOFF = 4;

interface Spending {
  spentMs: number;
  neededMs: number;
}

export class AutomaticPlans {
  /** By fingerprint. */
  readonly #spending = new LRUCache<string, Spending>({ max: MOST_REMEMBERED });

  /** How long a fill of this plan may take, or undefined if it has not cost enough to be worth one. */
  timeLimitMs(fingerprint: string): number | undefined {
    const spending = this.#spending.get(fingerprint);
    return spending && spending.spentMs >= spending.neededMs ? TIME_LIMIT * spending.spentMs + TRIVIAL_MS : undefined;
  }

  /** Takes in a query that computed the plan. */
  spend(fingerprint: string, ms: number): void {
    const spending = this.#spending.get(fingerprint) ?? { spentMs: 0, neededMs: TRIVIAL_MS };
    spending.spentMs += ms;
    this.#spending.set(fingerprint, spending);
  }

  /** Takes in a fill that is about to be tried. Whether it fails, or its cache is evicted, the next must be earned. */
  attempt(fingerprint: string, limitMs: number): void {
    const spending = this.#spending.get(fingerprint);
    if (spending) spending.neededMs = BACKOFF * limitMs;
  }

  clear(): void {
    this.#spending.clear();
  }

  forget(fingerprint: string): void {
    this.#spending.delete(fingerprint);
  }
}
