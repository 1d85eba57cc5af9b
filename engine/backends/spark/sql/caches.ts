// Cached DataFrames on a cluster. Each is a temporary view that Spark caches, evicts and computes again by itself.

import { SQL_PROCESS } from "../../../cache/catalog.js";
import type { BackendHost } from "../../backend.js";
import {
  type CacheLease,
  type CacheTarget,
  type Filled,
  newCacheName,
  type Scan,
  type SqlCaches,
  SqlEngineLost,
  type SqlJob,
} from "../../sql-backend.js";
import type { QueryOutput, QueryResult } from "./messages.js";
import type { RunningQueries } from "./running-queries.js";

interface CachedView {
  readonly name: string;
  readonly width: number;
  /** Stands for the JVM that has the view. */
  readonly queries: RunningQueries;
  /** Spark may compute a block again, from files that last only as long as these do. */
  readonly scans: readonly Scan[];
  readers: number;
}

export class SparkSqlCaches implements SqlCaches {
  readonly #views = new Map<number, CachedView>();

  /** `queries` starts the JVM if need be, and `run` runs a job's query. */
  constructor(
    private readonly host: Pick<BackendHost, "post" | "catalog">,
    private readonly queries: () => RunningQueries,
    private readonly run: (job: SqlJob, output: QueryOutput) => Promise<QueryResult>,
  ) {}

  open(id: number): CacheLease | undefined {
    const view = this.#views.get(id);
    return view && !view.queries.isAbandoned ? this.#lease(view) : undefined;
  }

  /** Spark keeps the partitions that fit. */
  isWorthFilling(): boolean {
    return true;
  }

  async fill(job: SqlJob, { id, level, isOrdered }: CacheTarget): Promise<Filled> {
    const name = newCacheName(id);
    const queries = this.queries();
    const view = { name, width: job.plan.output.length, queries, scans: [...job.scans.values()], readers: 0 };
    this.#views.set(id, view);
    const lease = this.#lease(view);
    try {
      const { rows = 0, numPartitions = 0 } = await this.run(job, {
        kind: "cache",
        name,
        level: { ...level },
        isOrdered,
      });
      if (this.#views.get(id) === view) this.#reportPartitions(id, numPartitions);
      return { lease, rows };
    } catch (error) {
      if (this.#views.get(id) === view) this.#views.delete(id);
      lease.close();
      throw error;
    }
  }

  async drop(id: number): Promise<void> {
    const view = this.#views.get(id);
    this.#views.delete(id);
    if (view?.readers === 0) await view.queries.dropView(view.name);
  }

  /** Spark keeps the level that the view was cached at. */
  move(from: number, to: number): void {
    const view = this.#views.get(from);
    if (!view || from === to) return;
    void this.drop(to);
    this.#views.delete(from);
    this.#views.set(to, view);
  }

  /** The cache that has the view of this name, unless that has been dropped since. */
  idOf(name: string): number | undefined {
    return [...this.#views].find(([, view]) => view.name === name)?.[0];
  }

  /** Spark is silent about a block that did not fit. */
  #reportPartitions(rdd: number, numPartitions: number): void {
    const { post, catalog } = this.host;
    post({ type: "rddPartitioned", rdd, numPartitions });
    for (let partition = 0; partition < numPartitions; partition++) {
      if (catalog.get(rdd)?.blocks.holds(partition)) continue;
      post({ type: "blockRefused", rdd, partition, executor: SQL_PROCESS, bytes: null });
    }
  }

  #lease(view: CachedView): CacheLease {
    view.readers++;
    return {
      table: (numbered) => {
        if (view.queries.isAbandoned) throw new SqlEngineLost("Apache Spark stopped");
        const columns = Array.from({ length: view.width }, (_, i) => `c${i}`);
        return `(SELECT ${[...columns, ...(numbered ? ["position"] : [])].join(", ") || "1"} FROM ${view.name})`;
      },
      close: () => {
        if (--view.readers === 0 && this.idOf(view.name) === undefined) void view.queries.dropView(view.name);
      },
    };
  }
}
