import type { ColumnType, DateOrder } from "./csv/cells.js";
import type { ParquetType } from "./parquet/shape.js";

export type { ColumnType, ParquetType };

export interface TextOptions {
  /** Such as "windows-1252" or "shift_jis". The default is UTF-8, and a byte-order mark overrides it. */
  readonly encoding?: string;
}

export type CsvColumns = Readonly<Record<string, ColumnType>>;

export interface CsvOptions<Columns extends CsvColumns = CsvColumns> extends TextOptions {
  /** The columns to convert, with their types. Names match the header whatever its case and spacing. */
  readonly columns?: Columns;
  /** False if the file has no header row, which names the columns _c0, _c1 and so on; or else the names to use. */
  readonly header?: boolean | readonly string[];
  /** One character. The default is whichever of comma, semicolon, tab and bar fits the file. */
  readonly separator?: string;
  /** What comes before a quote inside a quoted value: a second quote, or the backslash that Spark writes. */
  readonly escape?: '"' | "\\";
  /** False if a quote is an ordinary character, as in many tab-separated files. */
  readonly quotes?: boolean;
  /** Drops the spaces around values that are not quoted. The default is to do so if the header is padded. */
  readonly trim?: boolean;
  /** The decimal mark in number columns. The other of the two may group thousands. */
  readonly decimal?: "." | ",";
  /** How to read a date such as 01/02/2024. */
  readonly dateOrder?: DateOrder;
  /** The first year that two digits can mean: with 1950, "49" is 2049 and "50" is 1950. */
  readonly firstYear?: number;
  /** Text that means null in a typed column, such as "NA". An empty cell always does. */
  readonly nullValues?: readonly string[];
  /** The number of lines above the header. The default is to pass over a title and empty rows. */
  readonly skipLines?: number;
  /** Accepts rows with fewer values than the header, whose missing cells are empty. */
  readonly shortRows?: boolean;
  /** Whether to take off the apostrophe that `saveAsCsv` puts before a formula. The default is to do so in its files. */
  readonly guardFormulas?: boolean;
}

interface ColumnValues {
  string: string;
  number: number | null;
  bigint: bigint | null;
  boolean: boolean | null;
  date: Date | null;
}

/** A row of `sc.csv`: the named columns with their types, and every other column as a string. */
export type CsvRow<Columns extends CsvColumns> = [keyof Columns] extends [never]
  ? Record<string, string>
  : { -readonly [Name in keyof Columns]: ColumnValues[Columns[Name]] } & Record<string, string>;

export interface JsonOptions extends TextOptions {
  /** Whether each file is one array of records. The default is to tell from the file's name and first line. */
  readonly array?: boolean;
}

export interface ParquetOptions {
  /** The columns to read; no others are fetched. Names match whatever their case and spacing. */
  readonly columns?: readonly string[];
  /** What 64-bit integers become. As numbers, the default, one beyond 2^53 is an error and is never rounded. */
  readonly int64?: "number" | "bigint";
  /** What timestamps become: a Date, which keeps milliseconds, or a bigint of microseconds or nanoseconds since 1970. */
  readonly timestamps?: "date" | "micros" | "nanos";
  /** What decimals become: their exact text, or the nearest number. By default a large one is never rounded. */
  readonly decimals?: "string" | "number";
}

export interface SaveOptions {
  /** "overwrite" replaces an earlier save, once the new one is whole. The default, "error", refuses a path that exists. */
  readonly mode?: "error" | "overwrite";
}

/** The options of the formats whose records are rows. */
export interface TableWriteOptions extends SaveOptions {
  /** Fields whose values name folders, as in `year=2024/`. The files in them hold the other fields. */
  readonly partitionBy?: string | readonly string[];
  /** True makes the path one file, and not a folder of parts. */
  readonly singleFile?: boolean;
}

export type JsonWriteOptions = TableWriteOptions;

export interface CsvWriteOptions extends TableWriteOptions {
  /** The fields to write, in order; for records that are arrays, their names. The default is every field. */
  readonly columns?: readonly string[];
  /** Whether each part file starts with the column names. The default is true. */
  readonly header?: boolean;
  /** One character. The default is a comma. */
  readonly separator?: string;
  /** False writes text such as "=1+1" without the apostrophe that stops a spreadsheet from running it. */
  readonly guardFormulas?: boolean;
}

export interface ParquetWriteOptions extends TableWriteOptions {
  /** The types of some columns. The rest follow from the records, where a number is a "double". */
  readonly types?: Readonly<Record<string, ParquetType>>;
  /** The default is "snappy". */
  readonly compression?: "snappy" | "gzip" | "none";
}

export type SaveFormat =
  | { readonly kind: "text" | "object"; readonly options?: SaveOptions }
  | { readonly kind: "jsonLines"; readonly options?: JsonWriteOptions }
  | { readonly kind: "csv"; readonly options?: CsvWriteOptions }
  | { readonly kind: "parquet"; readonly options?: ParquetWriteOptions };
