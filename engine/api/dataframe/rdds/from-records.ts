// DataFrames of records that the driver holds, or that an RDD computes.

import { randomUUID } from "node:crypto";
import { inspect } from "node:util";
import type { Chunk } from "../../../backends/rows/chunk.js";
import type { ChunkRange } from "../../../backends/rows/chunk-file.js";
import { inferFields, mergeFields } from "../../../backends/rows/infer.js";
import type { ChunkScan } from "../../../backends/sql-backend.js";
import { digestOf, type Fingerprint, fingerprint } from "../../../closure/identity/digest.js";
import type { RowSource } from "../../../driver/sql/source.js";
import { type StagedRows, Staging, stageRows } from "../../../driver/sql/staging.js";
import { reviewVersions } from "../../../driver/versions.js";
import type { ActionCall } from "../../../lineage/context.js";
import type { Query } from "../../../sql/index.js";
import { AnalysisException, type StructField } from "../../../sql/types/index.js";
import { decodeEach } from "../../../values/codec.js";
import { checkCount } from "../../rdd/checks.js";
import { RDD } from "../../rdd/rdd.js";
import { Frame, SchemaPending } from "../frame.js";
import { literalOf } from "../literals.js";
import { parseFields, schemaDdl } from "../schema.js";
import type { SessionState } from "../session-state.js";
import type { SchemaLike } from "../types.js";
import { mapToLists } from "./lists.js";
import { encodeRecords, sameFields, type WrittenRows, widenRows, writeChunks, writeInferring } from "./tasks.js";

/** Runs an RDD as a job of the user's action, and gives its records. */
async function recordsOf<T>(session: SessionState, rdd: RDD<T>, call: ActionCall): Promise<T[]> {
  return (await session.driver.jobs.run(rdd.lineage, call, { action: { kind: "collect" } })).flat() as T[];
}

/** Has executors write their chunks where the engine can read them. */
export function stageChunks(session: SessionState, chunks: RDD<Chunk>, call: ActionCall): Promise<StagedRows> {
  return stageRows(session.driver, session.queries.backend, (directory) => {
    const written = mapToLists(chunks, "write rows", (own) => [writeChunks(own, directory)]);
    return recordsOf<ChunkRange>(session, written, call);
  });
}

export function chunkScan(ranges: StagedRows): ChunkScan {
  return { kind: "chunks", chunks: [], ranges };
}

/** With no `fields`, those that the records have. */
function rowsFingerprint(session: SessionState, rdd: RDD<unknown>, fields?: readonly StructField[]): Fingerprint {
  const { digest, obstacle } = session.driver.reuse.fingerprintOf(rdd.lineage);
  return fingerprint(digestOf(digest, fields && schemaDdl(fields), session.conf.timeZone), obstacle);
}

/** The rows of an RDD of records that fit `fields`. Executors encode them when a query first needs them. */
export function rddSource(
  session: SessionState,
  rdd: RDD<unknown>,
  fields: readonly StructField[],
  identity: Pick<RowSource, "id" | "description"> = { id: randomUUID(), description: `RDD ${rdd.id}` },
  staging = new Staging(session.queries, rdd.lineage, () => rowsFingerprint(session, rdd, fields)),
): RowSource {
  const { timeZone } = session.conf;
  const stage = (call: ActionCall): Promise<StagedRows> => {
    const chunks = mapToLists(rdd, "encode rows", function* (records): Generator<Chunk[]> {
      for (const chunk of encodeRecords(records, fields, timeZone)) yield [chunk];
    });
    return stageChunks(session, chunks, call);
  };
  return {
    ...identity,
    fields,
    parents: [rdd.lineage],
    isStaged: true,
    fingerprint: () => rowsFingerprint(session, rdd, fields),
    scan: async (call) => chunkScan(await staging.obtain(() => stage(call))),
  };
}

export function localSource(
  session: SessionState,
  records: readonly unknown[],
  given?: readonly StructField[],
): RowSource {
  const fields = given ?? checkInferred(inferFields(records));
  const scan: ChunkScan = {
    kind: "chunks",
    chunks: [...encodeRecords(records, fields, session.conf.timeZone)],
    ranges: [],
  };
  let known: Fingerprint | undefined;
  const describe = (): Fingerprint => {
    known ??= { digest: digestOf(scan.chunks) };
    return known;
  };
  return { id: randomUUID(), description: "local rows", fields, parents: [], fingerprint: describe, scan: () => scan };
}

function checkInferred(fields: readonly StructField[]): readonly StructField[] {
  if (fields.length > 0) return fields;
  const problem =
    'There is no record with a field to find the columns from. Give a schema, such as "id INT, name STRING".';
  throw new AnalysisException("CANNOT_INFER_EMPTY_SCHEMA", problem);
}

/** Computes the RDD once, to find its schema and to stage its rows. */
async function inferredSource(session: SessionState, rdd: RDD<unknown>, call: ActionCall): Promise<RowSource> {
  let found: readonly StructField[] | undefined;
  // Once the columns are known, staging again must give those, whatever the records have by then.
  const describe = (): Fingerprint => rowsFingerprint(session, rdd, found);
  const staging = new Staging(session.queries, rdd.lineage, describe);
  reviewVersions(session.driver, rdd.lineage);
  const staged = await staging.obtainWithFields(async () => {
    let fields: readonly StructField[] = [];
    const rows = await stageRows(session.driver, session.queries.backend, async (directory) => {
      const writing = mapToLists(rdd, "write rows", (records) => [writeInferring(records, directory)]);
      const runs = await recordsOf<WrittenRows>(session, writing, call);
      fields = checkInferred(runs.reduce<readonly StructField[]>((all, run) => mergeFields(all, run.fields), []));
      if (runs.every((run) => sameFields(run.fields, fields))) return runs.flatMap((run) => run.ranges);
      const all = fields;
      const widened = session.context.parallelize(runs).flatMap((run) => widenRows(run, all, directory));
      return recordsOf<ChunkRange>(session, widened, call);
    });
    return { rows, fields };
  });
  found = staged.fields as readonly StructField[];
  staging.redescribe();
  return rddSource(session, rdd, found, undefined, staging);
}

/** The records of `sc.parallelize`, which the driver has, so that their schema needs no job. */
function heldRecords({ lineage }: RDD<unknown>): unknown[] | undefined {
  const body = lineage.operator === "parallelize" ? lineage.recipe.body() : undefined;
  return body?.kind === "collection" ? [...decodeEach(body.slices.flat())].flat() : undefined;
}

export function frameOfRecords(
  session: SessionState,
  operator: string,
  data: Iterable<unknown> | RDD<unknown>,
  schema: SchemaLike | undefined,
): Frame {
  const names = Array.isArray(schema) ? (schema as readonly string[]) : undefined;
  const fields = schema === undefined || names ? undefined : parseFields(schema as string);
  const frameOf = (source: () => RowSource, parents: RowSource["parents"]): Frame =>
    new Frame(session, { operator, parents }, (): Query => {
      const input: Query = { kind: "relation", relation: source() };
      return names?.length ? { kind: "alias", input, columns: names } : input;
    });
  const known = (source: RowSource): Frame => frameOf(() => source, source.parents);

  if (!(data instanceof RDD)) {
    if (typeof data === "object" && data !== null && Symbol.iterator in data)
      return known(localSource(session, [...data], fields));
    throw new TypeError(`${operator} needs an array or an RDD, not ${inspect(data, { depth: 0 })}`);
  }
  if (fields) return known(rddSource(session, data, fields));
  const held = heldRecords(data);
  if (held) return known(localSource(session, held));
  const pending = (): SchemaPending =>
    new SchemaPending("a job has looked at the RDD's records", 'give their types, as in toDF("id INT, name STRING")');
  const source = Frame.discover(session, data.lineage, operator, pending, (call) =>
    inferredSource(session, data, call),
  );
  return frameOf(source, [data.lineage]);
}

export function frameOfRange(session: SessionState, args: readonly (number | bigint)[], numPartitions?: number): Frame {
  if (args.some((arg) => typeof arg !== "bigint" && !Number.isSafeInteger(arg))) {
    throw new RangeError(`range needs whole numbers, not (${args.join(", ")})`);
  }
  const count = numPartitions === undefined ? undefined : checkCount("The number of partitions", numPartitions, 1);
  return new Frame(session, { operator: "range", partitioning: { count, columns: [] } }, () => ({
    kind: "tableFunction",
    name: "range",
    args: args.map((arg) => literalOf(BigInt(arg))),
  }));
}
