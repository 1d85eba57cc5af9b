import type { FileMetaData } from "hyparquet";
import { parquetMetadata } from "hyparquet/src/metadata.js";
import { readAt } from "../bytes.js";
import { FileFormatError } from "../errors.js";
import type { InputFile } from "../file-system.js";
import type { FileVersion } from "../source.js";

const TAIL_BYTES = 8;

export function readFooter(input: InputFile, { path, size }: FileVersion): FileMetaData {
  const tail = readAt(input, Math.max(0, size - TAIL_BYTES), TAIL_BYTES);
  const magic = tail.toString("latin1", 4);
  if (magic === "PARE") throw new FileFormatError(path, null, "encrypted Parquet files cannot be read.");
  const length = magic === "PAR1" ? tail.readUInt32LE(0) + TAIL_BYTES : Number.POSITIVE_INFINITY;
  if (length > size) throw new FileFormatError(path, null, "this is not a Parquet file, or it is cut short.");
  const footer = readAt(input, size - length, length);
  try {
    return parquetMetadata(footer);
  } catch (error) {
    throw new FileFormatError(path, null, `the Parquet footer is damaged (${(error as Error).message}).`);
  }
}
