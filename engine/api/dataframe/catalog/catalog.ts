import { StorageLevel } from "../../../plan/storage-level.js";
import { parseTableName } from "../../../sql/index.js";
import { typeName } from "../../../sql/types/index.js";
import type { Frame } from "../frame.js";
import type { SessionState } from "../session-state.js";
import { cacheTable, clearCache, dropView, refreshTable, uncacheTable } from "./caching.js";
import { tableNotFound } from "./views.js";

export interface TableInfo {
  readonly name: string;
  /** Null for a temporary view. */
  readonly database: "default" | null;
  readonly tableType: "MANAGED" | "TEMPORARY";
  readonly isTemporary: boolean;
}

export interface ColumnInfo {
  readonly name: string;
  readonly dataType: string;
  readonly nullable: true;
  readonly isPartition: boolean;
}

/** `spark.catalog`: the temporary views, and the tables in `spark.sql.warehouse.dir`. */
export class Catalog {
  readonly #session: SessionState;

  /** @internal */
  constructor(session: SessionState) {
    this.#session = session;
  }

  /** There is one database. */
  currentDatabase(): "default" {
    return "default";
  }

  /** The tables and then the views. In `pattern`, `*` is any text and `|` stands between choices. */
  listTables(pattern = "*"): TableInfo[] {
    const { warehouse, views } = this.#session;
    const choices = pattern
      .trim()
      .replace(/[^\w|*]/g, "\\$&")
      .replaceAll("*", ".*");
    const matcher = new RegExp(`^(?:${choices})$`, "i");
    return [
      ...warehouse
        .names()
        .map((name): TableInfo => ({ name, database: "default", tableType: "MANAGED", isTemporary: false })),
      ...views.names().map((name): TableInfo => ({ name, database: null, tableType: "TEMPORARY", isTemporary: true })),
    ].filter(({ name }) => matcher.test(name));
  }

  /** The columns of a table or a view. */
  listColumns(name: string): ColumnInfo[] {
    const parts = parseTableName(name);
    const partitionBy = (this.#session.views.get(parts) ? undefined : this.#session.warehouse.find(parts))?.partitionBy;
    return this.#frameOf(name).plan.output.map((column) => ({
      name: column.name,
      dataType: typeName(column.type),
      nullable: true,
      isPartition: partitionBy?.includes(column.name) ?? false,
    }));
  }

  /** Whether a table or a view has this name. */
  tableExists(name: string): boolean {
    return this.#find(name) !== undefined;
  }

  /** Drops a view, and its cache. Gives whether there was such a view. */
  dropTempView(name: string): boolean {
    const parts = parseTableName(name);
    if (!this.#session.views.get(parts)) return false;
    dropView(this.#session, parts);
    return true;
  }

  /** Persists a table or a view, for as long as it has its name. The next query that reads it fills the cache. */
  cacheTable(name: string, level: StorageLevel = StorageLevel.MEMORY_AND_DISK): void {
    cacheTable(this.#session, this.#session.views, parseTableName(name), level);
  }

  /** Drops the cache of a table or a view. */
  uncacheTable(name: string): void {
    uncacheTable(this.#session, this.#session.views, parseTableName(name));
  }

  /** Whether a table or a view is persisted, even if no query has filled its cache yet. */
  isCached(name: string): boolean {
    return this.#session.queries.cached.levelOf(this.#frameOf(name)) !== undefined;
  }

  /** Unpersists every DataFrame, table and view. RDDs keep their caches. */
  clearCache(): void {
    clearCache(this.#session);
  }

  /** Empties the caches that were made from a table's files, so that the next query fills them from what is there now. */
  refreshTable(name: string): void {
    refreshTable(this.#session, this.#session.views, parseTableName(name));
  }

  #find(name: string): Frame | undefined {
    const parts = parseTableName(name);
    return this.#session.views.get(parts) ?? this.#session.warehouse.find(parts)?.frame;
  }

  #frameOf(name: string): Frame {
    const frame = this.#find(name);
    if (!frame) throw tableNotFound([name]);
    return frame;
  }
}
