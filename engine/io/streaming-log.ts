// A folder that Spark's Structured Streaming wrote also holds the files of tasks that failed. Its log names the rest.

import { basename } from "node:path";
import { readSmallFile } from "./bytes.js";
import { FileFormatError } from "./errors.js";
import type { FileStatus, FileSystem } from "./file-system.js";

export const STREAMING_LOG = "_spark_metadata";

function entriesOf(fs: FileSystem, batch: FileStatus): { path: string; action: string }[] {
  const [version, ...lines] = readSmallFile(fs, batch).trim().split("\n");
  try {
    if (version === "v1") return lines.map((line) => JSON.parse(line));
  } catch {
    // A damaged log gets the same message as one of another version.
  }
  throw new FileFormatError(batch.path, null, "this is not a version 1 log of Spark's streaming file sink.");
}

/** Those of `files` that the log has committed. They are known by their names, which are unique, so the folder may move. */
export function committedFiles(fs: FileSystem, folder: string, files: readonly FileStatus[]): FileStatus[] {
  const numberOf = (batch: FileStatus): number => Number.parseInt(basename(batch.path), 10);
  const batches = fs
    .list(`${folder}/${STREAMING_LOG}`)
    .filter((batch) => /^\d+(\.compact)?$/.test(basename(batch.path)))
    .sort((a, b) => numberOf(a) - numberOf(b));
  // A compacted batch repeats all those before it.
  const lastCompacted = batches.findLastIndex((batch) => batch.path.endsWith(".compact"));
  const committed = new Set<string>();
  for (const { path, action } of batches.slice(Math.max(0, lastCompacted)).flatMap((batch) => entriesOf(fs, batch))) {
    if (action === "delete") committed.delete(basename(path));
    else committed.add(basename(path));
  }
  const present = new Set(files.map((file) => basename(file.path)));
  const lost = [...committed].find((name) => !present.has(name));
  if (lost) throw new FileFormatError(folder, null, `its ${STREAMING_LOG} log names ${lost}, which is missing.`);
  return files.filter((file) => committed.has(basename(file.path)));
}
