import type { FileStatus } from "./file-system.js";
import { MAX_SPLIT_BYTES } from "./limits.js";
import type { FileVersion } from "./source.js";

/** The last split may be this much larger than the others, which avoids a tiny one. */
const SLOP = 1.1;

export interface Range {
  readonly start: number;
  readonly end: number;
}

export function versionOf({ path, size, modifiedMs, etag, stamp }: FileStatus): FileVersion {
  return { path, size, modifiedMs, etag, stamp };
}

function totalSize(files: readonly FileStatus[]): number {
  return files.reduce((sum, file) => sum + file.size, 0);
}

/** The size of a split, by Hadoop's rule. */
export function splitSize(files: readonly FileStatus[], minPartitions: number): number {
  return Math.max(1, Math.min(MAX_SPLIT_BYTES, Math.floor(totalSize(files) / Math.max(1, minPartitions))));
}

/** For tables, whose splits Spark does not fix: a size at which the last wave of tasks has one for each core too. */
export function evenSplitSize(files: readonly FileStatus[], minPartitions: number): number {
  const wave = Math.max(1, minPartitions);
  return splitSize(files, wave * Math.ceil(totalSize(files) / MAX_SPLIT_BYTES / wave));
}

/** Cuts a file into byte ranges. An empty file has none. */
export function byteRanges(size: number, step: number): Range[] {
  const ranges: Range[] = [];
  let start = 0;
  for (; (size - start) / step > SLOP; start += step) ranges.push({ start, end: start + step });
  if (start < size) ranges.push({ start, end: size });
  return ranges;
}

/** Groups consecutive items until each group weighs `goal`. */
export function runsOf(weights: readonly number[], goal: number): Range[] {
  const runs: Range[] = [];
  let start = 0;
  let weight = 0;
  weights.forEach((next, index) => {
    // An item goes to the next group if most of it would be past the goal.
    if (index > start && weight + next / 2 > goal) {
      runs.push({ start, end: index });
      start = index;
      weight = 0;
    }
    weight += next;
  });
  if (start < weights.length) runs.push({ start, end: weights.length });
  return runs;
}
