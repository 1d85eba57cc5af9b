import { parseTableName } from "../../../sql/index.js";
import { typeName } from "../../../sql/types/index.js";
import type { Frame } from "../frame.js";
import type { SessionState } from "../session-state.js";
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

  /** Gives whether there was such a view. */
  dropTempView(name: string): boolean {
    const parts = parseTableName(name);
    const { views } = this.#session;
    if (!views.get(parts)) return false;
    this.#session.views = views.without(parts[0]);
    return true;
  }

  /** Every query lists its files anew, so this only checks the name. */
  refreshTable(name: string): void {
    this.#frameOf(name);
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
