import { saveLineage } from "../../driver/file-output.js";
import type { CsvWriteOptions, ParquetWriteOptions } from "../../io/options.js";
import type { SaveFormat } from "../../io/save.js";
import { Approximations } from "./approximations.js";

/**
 * A collection of records in partitions, which executors compute when an action needs them.
 * Transformations are lazy and give another RDD. Actions run a job and give a promise.
 *
 * Each `saveAs` method writes a directory with a part file for each partition, and `_SUCCESS` once it is whole.
 * It refuses a directory that exists.
 */
export class RDD<out T> extends Approximations<T> {
  /** Saves each record as a line: a string as it is, and arrays and objects as JSON. */
  async saveAsTextFile(path: string): Promise<void> {
    await this.#save("saveAsTextFile", path, { kind: "text" });
  }

  /** Saves the records with their types, for `sc.objectFile`. */
  async saveAsObjectFile(path: string): Promise<void> {
    await this.#save("saveAsObjectFile", path, { kind: "object" });
  }

  /** Saves each record as a line of JSON. */
  async saveAsJsonLines(path: string): Promise<void> {
    await this.#save("saveAsJsonLines", path, { kind: "jsonLines" });
  }

  /** Saves rows as CSV. Text that a spreadsheet would run as a formula stays text. */
  async saveAsCsv(path: string, options?: CsvWriteOptions): Promise<void> {
    await this.#save("saveAsCsv", path, { kind: "csv", options });
  }

  /** Saves rows as Parquet, with one schema for all the parts. */
  async saveAsParquet(path: string, options?: ParquetWriteOptions): Promise<void> {
    await this.#save("saveAsParquet", path, { kind: "parquet", options });
  }

  #save(action: string, path: string, format: SaveFormat): Promise<void> {
    return saveLineage(this.lineage, this.call(action), path, format);
  }
}
