// The two forms of a cached DataFrame: a table in a database of its own, which DETACH frees, and a Parquet file.

import { existsSync, statSync } from "node:fs";
import { BIGINT, type DataType, duckString, duckType, STRING } from "../../../sql/types/index.js";
import { discardSync } from "../../../util/local-directory.js";
import { decodeExactRows } from "../../rows/decode.js";
import { type CacheLease, SqlEngineLost } from "../../sql-backend.js";
import type { Page } from "../messages.js";
import type { DuckDbProcess } from "../process.js";
import { pathText } from "../scans.js";

export type RunSql = (sql: string) => Promise<Page>;

/** Runs a statement that takes next to no time, or that no job waits for, and gives its only page. */
export async function runOn(process: DuckDbProcess, sql: string): Promise<Page> {
  let last!: Page;
  for await (const page of process.execute({ sql })) last = page;
  return last;
}

/** The first row of a page that has `count` BIGINT columns. */
export function numbersIn({ chunks }: Page, count: number): number[] {
  const fields = Array.from({ length: count }, (_, i) => ({ name: `c${i}`, type: BIGINT }));
  return decodeExactRows(chunks[0], fields)[0].map(Number);
}

/** One form of a cache's rows. Once it is retired, it is freed as soon as no query reads it. */
export abstract class Copy {
  bytes = 0;
  readers = 0;
  #isRetired = false;

  abstract get isLost(): boolean;
  abstract query(numbered: boolean): string;
  protected abstract free(): Promise<void>;

  lease(): CacheLease {
    this.readers++;
    return {
      table: (numbered) => {
        if (this.isLost) throw new SqlEngineLost("A cached DataFrame was lost");
        return `(${this.query(numbered)})`;
      },
      close: () => {
        if (--this.readers === 0 && this.#isRetired) void this.free();
      },
    };
  }

  async retire(): Promise<void> {
    if (this.#isRetired) return;
    this.#isRetired = true;
    if (this.readers === 0) await this.free();
  }
}

export class MemoryCopy extends Copy {
  /** `detach` frees it. */
  constructor(
    readonly process: DuckDbProcess,
    readonly database: string,
    private readonly detach: (copy: MemoryCopy) => Promise<void>,
  ) {
    super();
  }

  get table(): string {
    return `${this.database}.${this.database}_rows`;
  }

  get isLost(): boolean {
    return !this.process.alive;
  }

  query(numbered: boolean): string {
    return `SELECT *${numbered ? ", rowid" : ""} FROM ${this.table}`;
  }

  protected free(): Promise<void> {
    return this.detach(this);
  }
}

export class DiskCopy extends Copy {
  constructor(
    readonly path: string,
    private readonly types: readonly DataType[],
  ) {
    super();
  }

  get isLost(): boolean {
    return !existsSync(this.path) || statSync(this.path).size !== this.bytes;
  }

  /** The columns of `query` are named c0, c1 and so on. */
  async store(query: string, write: RunSql): Promise<Page> {
    const columns = this.#columns(storedType).join(", ");
    try {
      const page = await write(`COPY (SELECT ${columns} FROM (${query})) TO ${duckString(this.path)} (FORMAT parquet)`);
      this.bytes = statSync(this.path).size;
      return page;
    } catch (error) {
      await this.free();
      throw error;
    }
  }

  query(numbered: boolean): string {
    const columns = [...this.#columns((type) => type), ...(numbered ? ["file_row_number"] : [])];
    return `SELECT ${columns.join(", ")} FROM read_parquet(${pathText(this.path)}, hive_partitioning = false)`;
  }

  protected async free(): Promise<void> {
    discardSync(this.path);
  }

  #columns(typeOf: (type: DataType) => DataType): string[] {
    // The query of a plan without columns has one all the same.
    if (this.types.length === 0) return ["c0"];
    return this.types.map((type, i) => `CAST(c${i} AS ${duckType(typeOf(type))}) AS c${i}`);
  }
}

/** Parquet's intervals have neither a sign nor microseconds, so they are stored as text. */
function storedType(type: DataType): DataType {
  switch (type.kind) {
    case "interval":
      return STRING;
    case "array":
      return { ...type, element: storedType(type.element) };
    case "map":
      return { ...type, key: storedType(type.key), value: storedType(type.value) };
    case "struct":
      return { ...type, fields: type.fields.map((field) => ({ ...field, type: storedType(field.type) })) };
    default:
      return type;
  }
}
