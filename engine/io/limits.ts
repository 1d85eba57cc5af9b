const MIB = 1024 * 1024;

/** The longest line, CSV row or JSON value. A string takes up to twice this, and is copied on its way. */
export const MAX_RECORD_BYTES = 64 * MIB;

/** The largest text that `wholeTextFiles` makes one record of. */
export const MAX_WHOLE_FILE_BYTES = 256 * MIB;

/** The most bytes in one split, as in Hadoop on a local disk. */
export const MAX_SPLIT_BYTES = 32 * MIB;

/** How much text the driver reads to learn the layout of a CSV or JSON file. */
export const HEAD_BYTES = 256 * 1024;

/** The most that it takes in when a long row makes that too little. */
export const MAX_HEAD_BYTES = 4 * MIB;

/** The most folders that one task of a save with `partitionBy` writes to. It keeps an index of them in memory. */
export const MAX_PARTITION_FOLDERS = 200_000;

export function inMebibytes(bytes: number): string {
  return `${Math.round(bytes / MIB)} MiB`;
}
