// The SQL backend for a cluster: Spark SQL, in the JVM that runs the RDDs.

import { randomUUID } from "node:crypto";
import { FIXED_SQL_SETTINGS } from "../../../conf/cluster-settings.js";
import type { FileSystem } from "../../../io/file-system.js";
import type { Plan } from "../../../sql/index.js";
import { sparkIdentifier, typeDdl } from "../../../sql/types/index.js";
import { createContextDirectory } from "../../../util/local-directory.js";
import type { BackendHost } from "../../backend.js";
import type { Chunk } from "../../rows/chunk.js";
import type { ChunkRange } from "../../rows/chunk-file.js";
import type { ParquetOutput, SqlBackend, SqlJob } from "../../sql-backend.js";
import { isLocal } from "../hadoop-file-system.js";
import { SparkSqlCaches } from "./caches.js";
import type { QueryOutput, QueryResult } from "./messages.js";
import type { RunningQueries } from "./running-queries.js";
import { statementOf } from "./views.js";

/** Spark 4 would otherwise keep even a small cached aggregate in as many partitions as its shuffle had. */
const DEFAULT_SETTINGS = { "spark.sql.optimizer.canChangeCachedPlanOutputPartitioning": "true" };

/** The driver's commit marks a save as whole, and Hadoop's checksum files would outlast an edit. */
const PLAIN_FILES = {
  "mapreduce.fileoutputcommitter.marksuccessfuljobs": "false",
  "fs.file.impl": "org.apache.hadoop.fs.RawLocalFileSystem",
  "fs.file.impl.disable.cache": "true",
};

const SHARED_DISK = { "spark.sql.parquet.output.committer.class": "kindling.SharedDiskCommitter" };

/** The driver's JVM holds this many rows at once. A larger limit is left to executors. */
const MOST_TAKEN = 100_000;

export class SparkSqlBackend implements SqlBackend {
  readonly caches: SparkSqlCaches;
  /** By the warehouse that each is in, since that setting can change. */
  readonly #exchangeDirectories = new Map<string | null, string>();

  /** `queries` starts the JVM if need be. */
  constructor(
    private readonly host: BackendHost,
    private readonly fileSystem: FileSystem,
    private readonly queries: () => RunningQueries,
  ) {
    this.caches = new SparkSqlCaches(host, queries, (job, output) => completed(this.#run(job, output)));
  }

  /** Beside the tables, which every executor must reach too. Until that is a shared place, this machine's disk will do. */
  get exchangeDirectory(): string {
    const { fileSystem } = this;
    const { conf } = this.host;
    const warehouse = fileSystem.resolve(conf.get("spark.sql.warehouse.dir") as string);
    const isShared = conf.originOf("spark.sql.warehouse.dir") !== "default" || !warehouse.startsWith("/");
    const place = isShared ? warehouse : null;
    let directory = this.#exchangeDirectories.get(place);
    if (directory) return directory;
    directory = isShared
      ? `${warehouse}/_exchange-${randomUUID()}`
      : createContextDirectory(conf.localDirectory.split(",")[0]);
    fileSystem.makeDirectories(directory);
    this.#exchangeDirectories.set(place, directory);
    return directory;
  }

  rows(job: SqlJob): AsyncIterable<Chunk> {
    return this.#run(job, { kind: "rows" });
  }

  async writeChunks(job: SqlJob, directory: string): Promise<ChunkRange[]> {
    const { ranges = [] } = await completed(this.#run(job, { kind: "chunks", directory }));
    return ranges;
  }

  async writeParquet(job: SqlJob, { directory, folderColumns, compression }: ParquetOutput): Promise<void> {
    const names = job.plan.output.map(({ name }) => name);
    const stored = names.slice(0, names.length - folderColumns);
    const partitionBy = names.slice(stored.length);
    const options = { compression, ...PLAIN_FILES, ...(isLocal(directory) && SHARED_DISK) };
    const output = { kind: "parquet", directory, options } as const;
    await completed(this.#run(job, { ...output, partitionBy }, names));
    if (this.fileSystem.list(directory).length > 0) return;
    // Spark writes no file for a table in folders that has no row.
    await completed(this.#run(job, { ...output, partitionBy: [] }, stored, "LIMIT 0"));
  }

  async stop(): Promise<void> {
    for (const directory of this.#exchangeDirectories.values()) this.fileSystem.remove(directory);
    this.#exchangeDirectories.clear();
  }

  /** With `names`, the result has only that many columns. */
  #run(
    job: SqlJob,
    output: QueryOutput,
    names?: readonly string[],
    limit?: string,
  ): AsyncGenerator<Chunk, QueryResult> {
    const { text, views, parts } = statementOf(job);
    // Chunks say nothing of their types, so a version of Spark that chose another must not pass unnoticed.
    const columns = job.plan.output
      .slice(0, names?.length)
      .map(({ type }, i) => `CAST(c${i} AS ${typeDdl(type)}) AS ${sparkIdentifier(names?.[i] ?? `c${i}`)}`);
    const order = {
      name: job.description ?? `Job ${job.id}`,
      text: limit ? `SELECT * FROM (${text}) ${limit}` : text,
      columns,
      views,
      takesFirst: takesFirst(job.plan),
      settings: { ...DEFAULT_SETTINGS, ...job.settings, ...FIXED_SQL_SETTINGS },
      output,
    };
    return this.queries().run(job, order, parts);
  }
}

function takesFirst(plan: Plan): boolean {
  if (plan.kind === "project") return takesFirst(plan.inputs[0]);
  return plan.kind === "limit" && plan.count !== undefined && plan.count <= MOST_TAKEN;
}

/** The result of a query that sends no rows. */
async function completed(query: AsyncGenerator<Chunk, QueryResult>): Promise<QueryResult> {
  return (await query.next()).value as QueryResult;
}
