// The columns that folders such as `year=2024` give to the rows of Parquet files.

import { FileFormatError, quoted } from "../../../io/errors.js";
import type { FileStatus } from "../../../io/file-system.js";
import type { Listing } from "../../../io/listing.js";
import type { Manifests } from "../../../io/output/manifest.js";
import type { PartitionColumn } from "../../../io/partitions/columns.js";
import { parseFolderName } from "../../../io/partitions/names.js";
import {
  type DataType,
  isIntegral,
  isNumeric,
  parseType,
  STRING,
  type StructField,
  typeDdl,
  typeName,
  type Value,
} from "../../../sql/types/index.js";
import { exactValue } from "../literals.js";
import { ColumnGuess } from "./csv-inference.js";
import { plainCellReader } from "./text-cells.js";

/** An entry of a manifest, to which a DataFrame's save adds the exact type. */
interface TypedPartitionColumn extends PartitionColumn {
  readonly sqlType?: string;
}

export function partitionColumnOf({ name, type }: StructField): TypedPartitionColumn {
  const { kind } = type;
  const sqlType = typeDdl(type);
  if (kind === "boolean" || kind === "date" || kind === "timestamp") return { name, type: kind, sqlType };
  return { name, type: isNumeric(type) ? "number" : "string", sqlType };
}

export class FolderColumns {
  /** For each file, the text of each column. Null is a missing value. */
  readonly #texts: Map<string, string | null>[];

  constructor(
    listing: Listing,
    private readonly manifests: Manifests,
    private readonly files: readonly FileStatus[],
  ) {
    this.#texts = files.map((file) => {
      const folders = listing.foldersOf(file).map(parseFolderName);
      return new Map(
        folders.map(([name, text]) => [name, text ?? (this.#saved(name, file)?.missingIsEmpty ? "" : null)]),
      );
    });
  }

  /** They have the types that Kindling saved, or else types that hold every value. */
  fields(): StructField[] {
    const names = new Set(this.#texts.flatMap((texts) => [...texts.keys()]));
    return [...names].map((name) => ({ name, type: this.#typeOf(name) }));
  }

  /** For each file, its value in each of these columns. */
  values(fields: readonly StructField[], timeZone: string): Value[][] {
    return this.#texts.map((texts, index) =>
      fields.map(({ name, type }) => {
        const text = [...texts].find(([own]) => own.toLowerCase() === name.toLowerCase())?.[1] ?? null;
        try {
          return text === null ? null : exactValue(plainCellReader(type)(text), type, name, timeZone);
        } catch {
          const problem = `its folder has ${quoted(text ?? "")} for ${quoted(name)}, which is ${typeName(type)}.`;
          throw new FileFormatError(this.files[index].path, null, problem);
        }
      }),
    );
  }

  #saved(name: string, file: FileStatus): TypedPartitionColumn | undefined {
    return this.manifests.ofPart(file)?.partitionColumns?.find((column) => column.name === name);
  }

  #typeOf(name: string): DataType {
    const saved = this.#saved(name, this.files[this.#texts.findIndex((texts) => texts.has(name))]);
    if (saved?.sqlType) return parseType(saved.sqlType);
    if (saved?.type === "string") return STRING;
    const guess = new ColumnGuess();
    for (const texts of this.#texts) guess.add(texts.get(name) ?? "");
    const type = guess.isSpelled ? STRING : guess.type;
    // Spark's folders are never booleans.
    return type.kind === "boolean" && !saved
      ? STRING
      : saved?.type === "bigint" && isIntegral(type)
        ? parseType("bigint")
        : type;
  }
}
