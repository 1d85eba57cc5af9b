// The task time that a cache's hits have saved, the other caches being as they were.

import { sum } from "../../util/collections.js";
import { type BlockCost, reprice, TOLERANCE } from "./block-cost.js";
import { type Pace, typicalMs } from "./pace.js";

export interface Saving {
  readonly ms: number;
  /** It rests on cold runs alone, or on a guess at how much of a DataFrame a query needed. */
  readonly isRough: boolean;
}

/** For an RDD: what its hits would have taken to compute, less the time to read them. */
export class BlockSavings {
  readonly #hits = new Map<BlockCost, number>();
  /** What the hits saved on inputs that had gone, less the time of all reads. Null if a hit has no figures. */
  #balanceMs: number | null = 0;

  /** Call it for each partition that the cache has a cost for, since they are priced against one another. */
  include(block: BlockCost): void {
    this.#hits.set(block, this.#hits.get(block) ?? 0);
  }

  hit(block: BlockCost | null, readMs: number | null): void {
    if (!block || readMs === null) this.#balanceMs = null;
    else if (this.#balanceMs !== null) this.#balanceMs += block.missingInputsMs - readMs;
    if (block) this.#hits.set(block, (this.#hits.get(block) ?? 0) + 1);
  }

  /** Brings the price of each partition up to date, and gives whether they are rough. */
  reprice(): boolean {
    return reprice([...this.#hits.keys()]);
  }

  get total(): Saving | null {
    if (this.#balanceMs === null) return null;
    const isRough = this.reprice();
    const ms = Math.max(0, this.#balanceMs + sum([...this.#hits], ([block, hits]) => hits * block.ms));
    return { ms, isRough: isRough && ms > 0 };
  }
}

/** A fill's wall time by what it went on, without that of storing the rows. */
export interface FillTime {
  readonly scanMs: number;
  readonly projectMs: number;
  /** Filters, joins, aggregations and sorts, which every query needs. */
  readonly otherMs: number;
  /** The engine did not say how long storing took. */
  readonly isRough: boolean;
}

/** Beyond this many different queries, the oldest keeps the saving that it has. */
const MOST_QUERIES = 200;

/** What all the runs of one query are alike in. */
export const WHOLE_QUERY = { records: 0, inputs: "" };

interface QueryHits {
  count: number;
  /** What they took, and what they are thought to have saved. */
  ms: number;
  estimateMs: number;
  roughMs: number;
}

/** For a DataFrame. A query that has also run without the cache is priced by those runs, and any other by estimate. */
export class QuerySavings {
  /** Null until the cache has been filled. */
  fill: FillTime | null = null;
  readonly #queries = new Map<Pace, QueryHits>();
  readonly #earlier = { ms: 0, roughMs: 0 };

  /** `uncached` has the runs of the same query that read no cache. */
  hit(uncached: Pace, ms: number, estimate: Saving): void {
    const hits = this.#queries.get(uncached) ?? { count: 0, ms: 0, estimateMs: 0, roughMs: 0 };
    this.#queries.set(uncached, hits);
    hits.count++;
    hits.ms += ms;
    hits.estimateMs += estimate.ms;
    if (estimate.isRough) hits.roughMs += estimate.ms;
    if (this.#queries.size <= MOST_QUERIES) return;
    const [oldest] = this.#queries;
    const saving = savingOf(oldest);
    this.#earlier.ms += saving.ms;
    this.#earlier.roughMs += saving.roughMs;
    this.#queries.delete(oldest[0]);
  }

  /** Null if its rows did not come from a fill that was measured. */
  get total(): Saving | null {
    if (!this.fill) return null;
    const savings = [this.#earlier, ...Array.from(this.#queries, savingOf)];
    const ms = Math.max(
      0,
      sum(savings, (saving) => saving.ms),
    );
    return { ms, isRough: ms > 0 && sum(savings, ({ roughMs }) => roughMs) > TOLERANCE * ms };
  }
}

function savingOf([uncached, hits]: [Pace, QueryHits]): { ms: number; roughMs: number } {
  const uncachedMs = typicalMs(uncached.runsLike(0, WHOLE_QUERY));
  if (uncachedMs === null) return { ms: hits.estimateMs, roughMs: hits.roughMs };
  return { ms: hits.count * uncachedMs - hits.ms, roughMs: 0 };
}
