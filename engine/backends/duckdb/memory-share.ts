import type { CacheCatalog } from "../../cache/catalog.js";
import { SQL_PROCESS } from "../../cache/catalog.js";
import type { Conf } from "../../conf/conf.js";
import { LEAST_SQL_BYTES_PER_THREAD } from "../../conf/sizing.js";
import { sum } from "../../util/collections.js";

/** DuckDB has no memory of its own. It has the executors' pools, less what cached RDDs take of them. */
export class MemoryShare {
  constructor(
    private readonly conf: Conf,
    private readonly catalog: CacheCatalog,
  ) {}

  /** What cached DataFrames may take. */
  storageBytes(offHeap: boolean): number {
    const { conf, catalog } = this;
    const uses = [...catalog.executors.keys()].map((executor) => catalog.useOf(executor));
    const taken = sum(uses, (use) => (offHeap ? use.offHeapUsed : use.memoryUsed));
    return conf.executors * (offHeap ? conf.offHeapBytes : conf.poolBytes) - taken;
  }

  /** The part of the pools that a query cannot take from the caches. */
  get protectedBytes(): number {
    return this.conf.executors * this.conf.poolBytes * this.conf.storageFraction;
  }

  /** DuckDB's limit, for its caches and its queries together. No cache may leave a query too little to run in. */
  get engineBytes(): number {
    const { executors, poolBytes } = this.conf;
    const forQueries = Math.max(executors * LEAST_SQL_BYTES_PER_THREAD, executors * poolBytes - this.protectedBytes);
    // Kindling's own caches of RDDs give way to a user's DataFrame, so they must not page it out while it is filled.
    const automatic = this.catalog.list().filter(({ kind, owner }) => kind === "rdd" && owner === "kindling");
    const forCaches = this.storageBytes(false) + sum(automatic, ({ blocks }) => blocks.memoryBytes);
    return Math.floor(Math.max(forCaches, forQueries)) + this.catalog.useOf(SQL_PROCESS).offHeapUsed;
  }
}
