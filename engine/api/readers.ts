import { csvSource } from "../io/csv/source.js";
import { jsonLinesSource } from "../io/json/source.js";
import type { Paths } from "../io/listing.js";
import { objectSource } from "../io/object/source.js";
import type { CsvColumns, CsvOptions, CsvRow, JsonOptions, ParquetOptions, TextOptions } from "../io/options.js";
import { parquetSource } from "../io/parquet/source.js";
import type { Source } from "../io/source.js";
import { textSource, wholeTextSource } from "../io/text/source.js";
import type { RDD } from "./rdd/rdd.js";

// biome-ignore lint/suspicious/noExplicitAny: like the result of JSON.parse, a record of unstated type can be explored.
type Untyped = any;

type Options<T> = T & { readonly minPartitions?: number };

/** Every reader takes `(path, minPartitions, options)` as in Spark, or `(path, options)`. */
function unpack<T extends object>(second: number | Options<T> | undefined, third: T | undefined): [T, number?] {
  if (typeof second !== "object" || second === null) return [third ?? ({} as T), second];
  const { minPartitions, ...options } = second;
  return [options as T, minPartitions];
}

/** The methods of `SparkContext` that read files. Nothing is opened until partitions are first needed. */
export abstract class FileReaders {
  /** @internal */
  protected abstract fromSource<T>(operator: string, source: Source, minPartitions?: number): RDD<T>;

  /**
   * The lines of text files, plain or compressed. `path` is a file, a directory, a glob or a list of those.
   * @example sc.textFile("logs/*.gz", { encoding: "windows-1252" })
   */
  textFile(path: Paths, minPartitions?: number | Options<TextOptions>, options?: TextOptions): RDD<string> {
    const [settings, partitions] = unpack(minPartitions, options);
    return this.fromSource("textFile", textSource(path, settings), partitions);
  }

  /** A `[path, content]` pair for each file. */
  wholeTextFiles(
    path: Paths,
    minPartitions?: number | Options<TextOptions>,
    options?: TextOptions,
  ): RDD<[string, string]> {
    const [settings, partitions] = unpack(minPartitions, options);
    return this.fromSource("wholeTextFiles", wholeTextSource(path, settings), partitions);
  }

  /**
   * The rows of CSV files, as objects of strings. `columns` converts the columns that it names, and types the RDD.
   * The separator, the decimal mark and a title above the header are found from the file; a value that does not
   * convert, or could mean two things, is an error that names its line.
   * @example sc.csv("trips.csv", { columns: { fare: "number", day: "date" } })
   */
  csv<const Columns extends CsvColumns = Record<never, never>>(
    path: Paths,
    minPartitions?: number | Options<CsvOptions<Columns>>,
    options?: CsvOptions<Columns>,
  ): RDD<CsvRow<Columns>> {
    const [settings, partitions] = unpack(minPartitions, options);
    return this.fromSource("csv", csvSource(path, settings), partitions);
  }

  /**
   * The JSON value on each line, or the elements of a file that holds one array. An integer beyond 2^53 is a bigint.
   * @example sc.jsonLines<{ user: string; score: number }>("events/*.jsonl")
   */
  jsonLines<T = Untyped>(path: Paths, minPartitions?: number | Options<JsonOptions>, options?: JsonOptions): RDD<T> {
    const [settings, partitions] = unpack(minPartitions, options);
    return this.fromSource("jsonLines", jsonLinesSource(path, settings), partitions);
  }

  /**
   * The rows of Parquet files, as one table, split by row group. `columns` reads only those columns.
   * @example sc.parquet<{ delay: number }>("flights.parquet", { columns: ["delay"] })
   */
  parquet<T = Untyped>(
    path: Paths,
    minPartitions?: number | Options<ParquetOptions>,
    options?: ParquetOptions,
  ): RDD<T> {
    const [settings, partitions] = unpack(minPartitions, options);
    return this.fromSource("parquet", parquetSource(path, settings), partitions);
  }

  /** The records that `saveAsObjectFile` wrote, with their types. */
  objectFile<T = Untyped>(path: Paths, minPartitions?: number): RDD<T> {
    return this.fromSource("objectFile", objectSource(path), minPartitions);
  }
}
