import type { Paths } from "../../../io/listing.js";
import { parseTableName } from "../../../sql/index.js";
import { STRING, type StructField, unsupported } from "../../../sql/types/index.js";
import { DataFrame } from "../dataframe.js";
import { Frame } from "../frame.js";
import { rddSource } from "../rdds/from-records.js";
import { parseFields } from "../schema.js";
import type { SessionState } from "../session-state.js";
import type { Row, SchemaLike } from "../types.js";
import { readCsv } from "./csv-source.js";
import { jsonSource } from "./json-source.js";
import { addOptions, type GivenOptions, Options, type OptionValue, withoutUndefined } from "./options.js";
import { parquetSource } from "./parquet-source.js";
import { identityOf } from "./records.js";

export const FORMATS = ["parquet", "csv", "json", "text"] as const;
export type Format = (typeof FORMATS)[number];

type MoreOptions = Readonly<Record<string, OptionValue>>;

/** @internal */
export function formatNamed(name: string): Format {
  const format = FORMATS.find((known) => known === String(name).toLowerCase());
  if (!format) throw unsupported(`The format ${name}`, `The formats are ${FORMATS.join(", ")}.`);
  return format;
}

/** `spark.read`. A path is a file, a directory, a glob, or an array of those. The schema is found at once. */
export class DataFrameReader {
  readonly #session: SessionState;
  readonly #options = new Map<string, string>();
  #format: Format = "parquet";
  #fields: readonly StructField[] | undefined;

  /** @internal */
  constructor(session: SessionState) {
    this.#session = session;
  }

  /** The format for `load`. The default is Parquet. */
  format(format: Format | (string & {})): this {
    this.#format = formatNamed(format);
    return this;
  }

  /** Sets one of Spark's options, such as `header` or `sep`. One that Kindling would not follow is refused. */
  option(name: string, value: OptionValue): this {
    return this.options({ [name]: value });
  }

  /** Sets several options. */
  options(options: MoreOptions): this {
    addOptions(this.#options, options);
    return this;
  }

  /** The columns and their types, as in `"id INT, name STRING"`, in place of those that the files show. */
  schema(schema: Exclude<SchemaLike, readonly string[]>): this {
    this.#fields = parseFields(schema);
    return this;
  }

  /** Reads in the format that `format` set. */
  load<R extends object = Row>(path: Paths | undefined = this.#options.get("path")): DataFrame<R> {
    const options = new Map([...this.#options].filter(([name]) => name !== "path"));
    return new DataFrame(readFiles(this.#session, this.#format, path as Paths, options, this.#fields));
  }

  /** Reads Parquet. Folders such as `year=2024` give columns, and files may differ in theirs. */
  parquet<R extends object = Row>(path: Paths, ...more: string[]): DataFrame<R> {
    return this.format("parquet").load(more.length === 0 ? path : [path, ...more].flat());
  }

  /** Reads CSV, with the layout that `sc.csv` finds. Each column gets a type that holds every one of its values. */
  csv<R extends object = Row>(path: Paths, options: MoreOptions = {}): DataFrame<R> {
    return this.format("csv").options(options).load(path);
  }

  /** Reads a JSON object from each line, or the objects of an array. */
  json<R extends object = Row>(path: Paths, options: MoreOptions = {}): DataFrame<R> {
    return this.format("json").options(options).load(path);
  }

  /** Reads each line into the column `value`. */
  text(path: Paths): DataFrame<{ value: string }> {
    return this.format("text").load(path);
  }

  /** A view or a table. */
  table<R extends object = Row>(name: string): DataFrame<R> {
    const parts = parseTableName(name);
    const description = { operator: "table", detail: name };
    return new DataFrame(new Frame(this.#session, description, () => ({ kind: "table", name: parts })));
  }
}

/** @internal */
export function readFiles(
  session: SessionState,
  format: Format,
  paths: Paths,
  given: GivenOptions,
  fields?: readonly StructField[],
): Frame {
  const options = new Options(given, `read.${format}`);
  const detail = [paths].flat().join(",");
  switch (format) {
    case "parquet":
      options.flag("mergeSchema");
      options.refuseOthers();
      return Frame.of(session, format, parquetSource(session, paths, fields && { fields }), detail);
    case "csv":
      return readCsv(session, paths, options, fields);
    case "json":
      return Frame.of(session, format, jsonSource(session, paths, options, fields), detail);
    case "text": {
      const text = withoutUndefined({ encoding: options.text("encoding") });
      options.refuseOthers();
      const columns = fields ?? [{ name: "value", type: STRING }];
      const identity = identityOf(session, format, paths, columns, text);
      return Frame.of(
        session,
        format,
        rddSource(session, session.context.textFile(paths, text), columns, identity),
        detail,
      );
    }
  }
}
