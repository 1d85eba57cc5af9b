// The table function by which DuckDB reads chunks, one at a time and only the columns that the query uses.

import duckdb from "@duckdb/node-bindings";
import { type Chunk, openChunk, rowCountOf } from "../../rows/chunk.js";
import { type ChunkFiles, readChunks } from "../../rows/chunk-file.js";
import { CHUNKS_FUNCTION, type ChunkInput } from "../messages.js";
import { type Layout, layoutOf, writeVector } from "./vectors.js";

interface OpenInput extends ChunkInput {
  readonly files: ChunkFiles;
  readonly logicalTypes: readonly duckdb.LogicalType[];
}

interface Scan {
  readonly chunks: Iterator<Chunk>;
  readonly columns: readonly { readonly index: number; readonly layout: Layout }[];
}

const inputs = new Map<number, OpenInput>();

export async function openInput(connection: duckdb.Connection, input: ChunkInput, files: ChunkFiles): Promise<void> {
  const nulls = input.types.map((type) => `CAST(NULL AS ${type})`);
  const result = await duckdb.query(connection, `SELECT ${nulls.join(", ")}`);
  inputs.set(input.id, { ...input, files, logicalTypes: nulls.map((_, i) => duckdb.column_logical_type(result, i)) });
  duckdb.destroy_result_sync(result);
}

export function closeInput({ id }: ChunkInput): void {
  inputs.delete(id);
}

function bind(info: duckdb.TableFunctionBindInfo): void {
  const input = inputs.get(duckdb.get_int32(duckdb.bind_get_parameter(info, 0))) as OpenInput;
  for (const [i, type] of input.logicalTypes.entries()) duckdb.bind_add_result_column(info, `c${i}`, type);
  const counts = [...input.chunks.map(rowCountOf), ...input.ranges.map(({ rows }) => rows)];
  const rows = counts.reduce((sum, count) => sum + count, 0);
  duckdb.bind_set_cardinality(info, rows, true);
  duckdb.bind_set_bind_data(info, input);
}

function* chunksOf(input: OpenInput): Generator<Chunk> {
  yield* input.chunks;
  yield* readChunks(input.files, input.ranges);
}

function start(info: duckdb.TableFunctionInitInfo): void {
  const input = duckdb.init_get_bind_data(info) as OpenInput;
  const columns = Array.from({ length: duckdb.init_get_column_count(info) }, (_, i) => {
    const index = duckdb.init_get_column_index(info, i);
    return { index, layout: layoutOf(input.logicalTypes[index]) };
  });
  duckdb.init_set_init_data(info, { chunks: chunksOf(input), columns } satisfies Scan);
}

function fill(info: duckdb.TableFunctionInfo, output: duckdb.DataChunk): void {
  const scan = duckdb.function_get_init_data(info) as Scan;
  const next = scan.chunks.next();
  if (next.done) {
    duckdb.data_chunk_set_size(output, 0);
    return;
  }
  const rows = openChunk(next.value);
  for (const [i, { index, layout }] of scan.columns.entries()) {
    writeVector(duckdb.data_chunk_get_vector(output, i), layout, rows.children[index]);
  }
  duckdb.data_chunk_set_size(output, rows.length);
}

/** Makes the function known to every connection of the database. */
export function registerChunkScan(connection: duckdb.Connection): void {
  const scan = duckdb.create_table_function();
  duckdb.table_function_set_name(scan, CHUNKS_FUNCTION);
  duckdb.table_function_add_parameter(scan, duckdb.create_logical_type(duckdb.Type.INTEGER));
  duckdb.table_function_supports_projection_pushdown(scan, true);
  duckdb.table_function_set_bind(scan, bind);
  duckdb.table_function_set_init(scan, start);
  duckdb.table_function_set_function(scan, fill);
  duckdb.register_table_function(connection, scan);
}
