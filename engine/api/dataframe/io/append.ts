// Adds part files to a folder. They are first saved whole in a hidden folder inside it, and then moved by renames.

import { randomInt, randomUUID } from "node:crypto";
import { basename } from "node:path";
import type { FileStatus, FileSystem, Move } from "../../../io/file-system.js";
import { Listing } from "../../../io/listing.js";
import { tidy } from "../../../io/output/commit.js";
import { MANIFEST, Manifests } from "../../../io/output/manifest.js";
import { SUCCESS } from "../../../io/output/markers.js";
import { parseFolderName } from "../../../io/partitions/names.js";
import { withRecovery } from "../../../util/termination.js";

/** The parts of a folder, and how they are laid out, in words. */
function partsOf(
  fs: FileSystem,
  folder: string,
): { parts: { path: string; folders: readonly string[] }[]; layout?: string } {
  const listing = new Listing([folder], true);
  const files = listing.files(fs);
  const parts = files.map((file) => ({ path: file.path, folders: listing.foldersOf(file) }));
  const manifests = new Manifests(fs);
  // A partitioned save of no rows has one part, outside any folder.
  const sample = files.find((file) => listing.foldersOf(file).length > 0) ?? files[0];
  if (!sample) return { parts };
  const columns = manifests.ofPart(sample)?.partitionColumns?.map(({ name }) => name);
  const partitionBy = columns ?? listing.foldersOf(sample).map((name) => parseFolderName(name)[0]);
  const format = /\.(parquet|csv|json)/.exec(basename(sample.path))?.[1] ?? "text";
  const csv = manifests.csvOf(sample);
  const dialect =
    csv && ` (separator "${csv.separator ?? ","}", header ${!csv.names}, guardFormulas ${csv.guardFormulas})`;
  return { parts, layout: `${format}${dialect ?? ""} partitioned by [${partitionBy.join(", ").toLowerCase()}]` };
}

/** `write` saves a new folder at the path that it is given. If anything fails, nothing has been added. */
export async function appendOutput(
  fs: FileSystem,
  target: FileStatus,
  write: (path: string) => Promise<void>,
): Promise<void> {
  if (!target.isDirectory)
    throw new Error(`Cannot append to ${target.path}, which is a file and not a folder of parts.`);
  const staging = `${target.path}/.append-${randomUUID()}`;
  /** The moves that have to be undone, unless the append gets to its end. */
  let moves: Move[] = [];
  const end = (): void => {
    for (const [, part] of moves) fs.remove(part);
    fs.remove(staging);
  };
  const addParts = (): void => {
    const [old, added] = [partsOf(fs, target.path), partsOf(fs, staging)];
    if (old.layout && added.layout && old.layout !== added.layout) {
      throw new Error(
        `Cannot append to ${target.path}, which holds ${old.layout}, since this save is ${added.layout}.`,
      );
    }
    if (!old.layout && fs.status(`${staging}/${MANIFEST}`))
      fs.rename(`${staging}/${MANIFEST}`, `${target.path}/${MANIFEST}`);
    // Later parts sort after earlier ones, and two processes do not choose one name.
    const prefix = `${Date.now()}${String(randomInt(1e6)).padStart(6, "0")}`;
    moves = added.parts.map(({ path, folders }) => [
      path,
      [target.path, ...folders, basename(path).replace("part-", `part-${prefix}`)].join("/"),
    ]);
    fs.renameAll(moves);
    if (!old.layout) fs.create(`${target.path}/${SUCCESS}`).close();
    moves = [];
  };
  try {
    await write(staging);
    withRecovery(addParts, () => tidy(end));
  } finally {
    end();
  }
}
