// Tables that outlast the session. Each is a folder of Parquet files in `spark.sql.warehouse.dir`, with a file that
// gives its columns. That file is committed with the data, so there is no catalog to fall out of step with it.

import { randomUUID } from "node:crypto";
import { basename } from "node:path";
import { readSmallFile } from "../../../io/bytes.js";
import { FileFormatError } from "../../../io/errors.js";
import { displacedData } from "../../../io/output/markers.js";
import type { ActionCall } from "../../../lineage/context.js";
import type { Lineage } from "../../../lineage/lineage.js";
import { AnalysisException, parseSchema, type StructField, unsupported } from "../../../sql/types/index.js";
import { Frame } from "../frame.js";
import { parquetSource } from "../io/parquet-source.js";
import { schemaDdl } from "../schema.js";
import type { SessionState } from "../session-state.js";

export const TABLE_FILE = "_kindling.table";
const VERSION = 1;
const VALID_NAME = /^[a-z0-9][a-z0-9_]*$/;

export interface TableDefinition {
  /** The columns that name folders come last. */
  readonly fields: readonly StructField[];
  readonly partitionBy: readonly string[];
}

export interface Table extends TableDefinition {
  readonly path: string;
  readonly frame: Frame;
}

export function definitionText({ fields, partitionBy }: TableDefinition): string {
  return `${JSON.stringify({ version: VERSION, format: "parquet", schema: schemaDdl(fields), partitionBy })}\n`;
}

function parseDefinition(path: string, text: string): TableDefinition {
  let stored: { version: unknown; schema: string; partitionBy: string[] };
  try {
    stored = JSON.parse(text);
  } catch {
    throw new FileFormatError(path, null, "this description of a table is damaged. Read its folder as Parquet.");
  }
  if (stored?.version === VERSION) return { fields: parseSchema(stored.schema), partitionBy: stored.partitionBy };
  throw new FileFormatError(
    path,
    null,
    `this has format version ${stored?.version}, and this Kindling reads ${VERSION}. Upgrade it.`,
  );
}

/** The table's own name, if the rest names the only database. */
function ownName(name: readonly string[]): string | undefined {
  const parts = name.map((part) => part.toLowerCase());
  const own = parts.pop() as string;
  return ["", "default", "spark_catalog.default"].includes(parts.join(".")) ? own : undefined;
}

export class Warehouse {
  /** What commands that have not run yet will make of each folder: its definition's text, or null if it is dropped. */
  readonly #promised = new Map<string, { text: string | null }>();
  /** A table stays the same relation for as long as its definition does. */
  readonly #opened = new Map<string, { text: string; table: Table }>();

  constructor(private readonly session: SessionState) {}

  find(name: readonly string[]): Table | undefined {
    const own = ownName(name);
    if (own === undefined || !VALID_NAME.test(own)) return undefined;
    const path = `${this.#directory}/${own}`;
    const text = this.#definitionAt(path);
    if (text === null) return undefined;
    const opened = this.#opened.get(path);
    if (opened?.text === text) return opened.table;
    const definition = parseDefinition(`${path}/${TABLE_FILE}`, text);
    const source = parquetSource(this.session, [path], definition);
    const table = { ...definition, path, frame: Frame.of(this.session, "table", source, own) };
    this.#opened.set(path, { text, table });
    return table;
  }

  /** The tables that this session has used. */
  opened(): Frame[] {
    return [...this.#opened.values()].map(({ table }) => table.frame);
  }

  names(): string[] {
    const { fileSystem } = this.session.driver;
    const directory = this.#directory;
    const stored = fileSystem.status(directory)?.isDirectory ? fileSystem.list(directory) : [];
    const paths = [...stored.filter((entry) => entry.isDirectory).map(({ path }) => path), ...this.#promised.keys()];
    const names = new Set(paths.map((path) => basename(path)));
    return [...names].filter((name) => VALID_NAME.test(name) && this.#definitionAt(`${directory}/${name}`)).sort();
  }

  /** Where a table of this name is, or would be. */
  pathOf(name: readonly string[]): string {
    const own = ownName(name);
    if (own === undefined) throw unsupported(`The database of ${name.join(".")}`, "All tables are in `default`.");
    if (VALID_NAME.test(own)) return `${this.#directory}/${own}`;
    const problem = `\`${own}\` is no name for a table, which has only letters, digits and, after the first, "_".`;
    throw new AnalysisException("INVALID_SCHEMA_OR_RELATION_NAME", problem);
  }

  /** Runs a command that leaves `path` with this definition. Queries are analysed as if it had run already. */
  change(
    path: string,
    definition: TableDefinition | null,
    on: Lineage,
    action: string,
    body: (call: ActionCall) => Promise<void>,
  ): void {
    const promise = { text: definition && definitionText(definition) };
    const forget = (): void => {
      if (this.#promised.get(path) === promise) this.#promised.delete(path);
    };
    this.session.command(on, action, body).then(forget, forget);
    this.#promised.set(path, promise);
  }

  drop({ path, frame }: Table): void {
    this.change(path, null, frame.lineage, "DROP TABLE", async () => {
      const { fileSystem } = this.session.driver;
      // It is renamed first, so that a table never has half of its files.
      const doomed = `${this.#directory}/.dropped-${randomUUID()}`;
      const displaced = displacedData(fileSystem, path);
      fileSystem.rename(displaced ?? path, doomed);
      fileSystem.remove(path);
      fileSystem.remove(doomed);
      this.#opened.delete(path);
    });
  }

  get #directory(): string {
    const { conf, fileSystem } = this.session.driver;
    return fileSystem.resolve(conf.get("spark.sql.warehouse.dir") as string);
  }

  #definitionAt(path: string): string | null {
    const promised = this.#promised.get(path);
    if (promised) return promised.text;
    const { fileSystem } = this.session.driver;
    const file = fileSystem.status(`${displacedData(fileSystem, path) ?? path}/${TABLE_FILE}`);
    return file && readSmallFile(fileSystem, file);
  }
}
