// From a query to executors: the engine writes its rows to a file, and each partition reads a slice of that.

import { type RowSlice, sliceEvenly } from "../../../backends/rows/chunk-file.js";
import { decodeRows, propertyNames } from "../../../backends/rows/decode.js";
import { callSite } from "../../../closure/call-site.js";
import { digestOf, type Fingerprint, fingerprint } from "../../../closure/identity/digest.js";
import { type StagedRows, Staging, stageRows } from "../../../driver/sql/staging.js";
import { reviewVersions } from "../../../driver/versions.js";
import { Lineage, type Recipe } from "../../../lineage/lineage.js";
import { changedBetween, NO_VERSIONS, type WatchedFiles } from "../../../lineage/versions.js";
import type { NodeBody } from "../../../plan/plan.js";
import type { Plan } from "../../../sql/index.js";
import type { StructField } from "../../../sql/types/index.js";
import { encodeBatch } from "../../../values/codec.js";
import { RDD } from "../../rdd/rdd.js";
import type { Frame } from "../frame.js";
import type { SessionState } from "../session-state.js";
import type { Row } from "../types.js";
import { mapToLists } from "./lists.js";
import { chunksOf } from "./tasks.js";

/** A partition's one record: where its rows are, and what their columns are. */
export interface QuerySlice extends RowSlice {
  readonly fields: readonly StructField[];
}

/** The recipe of an RDD that reads a query's result. To later jobs that is one more source, which may change. */
class QueryInput implements Recipe, WatchedFiles {
  readonly edges = [];
  readonly files = this;
  readonly frame: Lineage | undefined;
  description = "A DataFrame";
  readonly #staging: Staging;
  readonly #earlierCommands: Promise<void>;
  #versions = NO_VERSIONS;
  #version = 0;
  #chunks: StagedRows | undefined;
  #edition = 0;
  #slices: QuerySlice[] = [];

  constructor(
    private readonly session: SessionState,
    private readonly query: Lineage,
    private readonly plan: () => Plan,
    private readonly numPartitions: number,
    waitsForCommands: boolean,
  ) {
    this.#staging = new Staging(session.queries, query, () => session.queries.fingerprints(query.site).of(plan()));
    this.frame = waitsForCommands ? query : undefined;
    // A later command may itself run a job on this RDD.
    this.#earlierCommands = waitsForCommands ? session.commands.settled() : Promise.resolve();
  }

  currentVersion(): number {
    reviewVersions(this.session.driver, this.query);
    const changed = changedBetween(this.#versions, this.query.versions);
    this.#versions = this.query.versions;
    this.description = changed?.description ?? this.description;
    return changed ? ++this.#version : this.#version;
  }

  identity(): Fingerprint {
    const { digest, obstacle } = this.#staging.orderedFingerprint;
    const names = this.plan().output.map(({ name }) => name);
    return fingerprint(digestOf(digest, names, this.numPartitions), obstacle);
  }

  countPartitions(): number {
    return this.numPartitions;
  }

  async prepare({ operator, site }: Lineage): Promise<void> {
    await this.#earlierCommands;
    const plan = this.plan();
    const request = { lineage: this.query, plan, call: { action: operator, site } };
    const chunks = await this.#staging.obtain(() =>
      this.session.queries.run(request, (backend, job) =>
        stageRows(this.session.driver, backend, (folder) => backend.writeChunks(job, folder)),
      ),
    );
    if (chunks === this.#chunks) return;
    this.#chunks = chunks;
    this.#edition++;
    const fields = plan.output.map(({ name, type }) => ({ name, type }));
    this.#slices = sliceEvenly(chunks, this.numPartitions).map((slice) => ({ ...slice, fields }));
  }

  body(): NodeBody {
    return { kind: "collection", edition: this.#edition, slices: this.#slices.map((slice) => [encodeBatch([slice])]) };
  }
}

/** `query` is the plan's node in the lineage. What an action makes for its own use must not wait for commands. */
export function slicesOf(
  session: SessionState,
  query: Lineage,
  plan: () => Plan,
  { numPartitions = session.driver.defaultParallelism, waitsForCommands = false } = {},
): RDD<QuerySlice> {
  const recipe = new QueryInput(session, query, plan, numPartitions, waitsForCommands);
  const description = { operator: "rdd", site: callSite(), internal: true, numPartitions } as const;
  return RDD.of(session.context, new Lineage(session.driver, description, recipe));
}

export function rddOfFrame<R>(frame: Frame): RDD<R> {
  const { count, columns = [] } = frame.partitioning ?? {};
  const slices = slicesOf(frame.session, frame.lineage, () => frame.plan, {
    numPartitions: count,
    waitsForCommands: true,
  });
  function* decode(own: Iterable<QuerySlice>): Generator<Row[]> {
    for (const slice of own) for (const chunk of chunksOf([slice])) yield decodeRows(chunk, slice.fields);
  }
  const rows = mapToLists(slices, "rdd", decode, { isUsers: true });
  if (columns.length === 0) return rows as RDD<R>;

  const wanted = new Set(columns.map((name) => name.toLowerCase()));
  const keys = propertyNames(frame.plan.output).filter((name) => wanted.has(name.toLowerCase()));
  // A later step may have dropped them, and the rows then have no place that they must be in.
  if (keys.length < wanted.size) return rows as RDD<R>;
  const keyed = rows.keyBy((row) => keys.map((key) => row[key]));
  return keyed.partitionBy(slices.getNumPartitions()).values() as RDD<R>;
}
