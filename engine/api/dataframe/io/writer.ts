import { parseTableName } from "../../../sql/index.js";
import { unsupported } from "../../../sql/types/index.js";
import { insertRows, saveTable } from "../catalog/tables.js";
import type { Frame } from "../frame.js";
import type { OneOrMore } from "../types.js";
import { addOptions, Options, type OptionValue, withoutUndefined } from "./options.js";
import { type Format, formatNamed } from "./reader.js";
import { COMPRESSIONS, type SaveMode, saveParquet, saveText } from "./save.js";

type MoreOptions = Readonly<Record<string, OptionValue>>;

const MODES: ReadonlyMap<string, SaveMode> = new Map([
  ["error", "error"],
  ["errorifexists", "error"],
  ["default", "error"],
  ["overwrite", "overwrite"],
  ["append", "append"],
  ["ignore", "ignore"],
]);

/** `df.write`. A save that fails leaves its path as it was, and old data stays until the new is whole. */
export class DataFrameWriter {
  readonly #frame: Frame;
  readonly #options = new Map<string, string>();
  #format: Format = "parquet";
  #mode: SaveMode = "error";
  #partitionBy: readonly string[] = [];

  /** @internal */
  constructor(frame: Frame) {
    this.#frame = frame;
  }

  /** What to do if the path or the table exists. The default is `"error"`. */
  mode(mode: SaveMode | "errorifexists" | (string & {})): this {
    const known = MODES.get(String(mode).toLowerCase());
    if (!known) throw new RangeError(`A save's mode is error, overwrite, append or ignore, not "${mode}"`);
    this.#mode = known;
    return this;
  }

  /** The format for `save`. The default is Parquet. */
  format(format: Format | (string & {})): this {
    this.#format = formatNamed(format);
    return this;
  }

  /** Sets an option, such as `compression`, `header` or `sep`. One that Kindling would not follow is refused. */
  option(name: string, value: OptionValue): this {
    return this.options({ [name]: value });
  }

  /** Sets several options. */
  options(options: MoreOptions): this {
    addOptions(this.#options, options);
    return this;
  }

  /** The values of these columns name folders, as in `year=2024/`. */
  partitionBy(...columns: OneOrMore<string>): this {
    this.#partitionBy = columns.flat();
    return this;
  }

  /** Saves in the format that `format` set. */
  async save(path?: string): Promise<void> {
    const frame = this.#frame;
    const format = this.#format;
    const options = new Options(new Map(this.#options), `write.${format}`);
    const named = options.text("path");
    const destination = { path: (path ?? named) as string, mode: this.#mode, partitionBy: this.#partitionBy };
    const call = await frame.begin(`write.${format}`);
    if (format === "parquet") {
      const compression = options.choice("compression", COMPRESSIONS);
      options.refuseOthers();
      return saveParquet(frame, call, { ...destination, compression });
    }
    options.choice("compression", ["none", "uncompressed"]);
    if (format === "text") {
      options.refuseOthers();
      if (frame.plan.output.length > 1)
        throw unsupported("Saving several columns as text", "Join them with concat_ws.");
      return saveText(frame, call, destination, { kind: "text" });
    }
    const singleFile = options.flag("singleFile");
    if (singleFile && destination.mode === "append") throw unsupported("Appending to a single file");
    if (format === "json") {
      options.refuseOthers();
      return saveText(frame, call, destination, { kind: "jsonLines", options: withoutUndefined({ singleFile }) });
    }
    const csv = withoutUndefined({
      singleFile,
      header: options.flag("header"),
      separator: options.text("sep", "delimiter")?.replace("\\t", "\t"),
      guardFormulas: options.flag("guardFormulas"),
    });
    const nullText = options.text("nullValue");
    options.refuseOthers();
    return saveText(frame, call, destination, { kind: "csv", options: csv }, nullText);
  }

  /** Saves a folder of Parquet, which keeps every type. */
  parquet(path: string): Promise<void> {
    return this.format("parquet").save(path);
  }

  /** Saves a folder of CSV, with a header. Text that a spreadsheet would run as a formula stays text. */
  csv(path: string, options: MoreOptions = {}): Promise<void> {
    return this.format("csv").options(options).save(path);
  }

  /** Saves a folder of JSON Lines. */
  json(path: string): Promise<void> {
    return this.format("json").save(path);
  }

  /** Saves the only column as lines of text. */
  text(path: string): Promise<void> {
    return this.format("text").save(path);
  }

  /** Saves a table in `spark.sql.warehouse.dir`, which later sessions find. An append matches columns by name. */
  saveAsTable(name: string): Promise<void> {
    return this.#toTable("saveAsTable", (compression) => {
      const write = { action: "saveAsTable", mode: this.#mode, partitionBy: this.#partitionBy, compression };
      saveTable(this.#frame, parseTableName(name), write);
    });
  }

  /** Adds the rows to a table, or with mode `"overwrite"` replaces its rows. Columns are matched by position. */
  insertInto(name: string, overwrite: boolean = this.#mode === "overwrite"): Promise<void> {
    return this.#toTable("insertInto", () => insertRows(this.#frame, parseTableName(name), "insertInto", overwrite));
  }

  async #toTable(action: string, start: (compression: string | undefined) => void): Promise<void> {
    if (this.#format !== "parquet") throw unsupported(`A table in the format ${this.#format}`, "Tables are Parquet.");
    const options = new Options(this.#options, action);
    const compression = options.choice("compression", COMPRESSIONS);
    options.refuseOthers();
    const { commands } = this.#frame.session;
    if (this.#frame.isPending) await commands.done();
    start(compression);
    await commands.done();
  }
}
