// The names by which a save tells readers, and later saves, what state its output is in.

import { basename, dirname } from "node:path";
import type { FileSystem } from "../file-system.js";

export const SUCCESS = "_SUCCESS";
/** Hadoop's name for work in progress. A folder that has it and no `_SUCCESS` may lack parts. */
export const TEMPORARY = "_temporary";

/** A hidden neighbour of a path. It is on the same disk, so that moving data between the two is a rename. */
export function beside(path: string, role: "saving" | "replaced" | "partial" | "kindling"): string {
  return `${dirname(path).replace(/\/$/, "")}/.${basename(path)}.${role}`;
}

export function isUnfinished(fs: FileSystem, folder: string): boolean {
  return fs.status(`${folder}/${TEMPORARY}`) !== null && fs.status(`${folder}/${SUCCESS}`) === null;
}

/** Whether an overwrite on an object store has moved some of the old data of `folder` aside, and not the rest. */
export function isSplit(fs: FileSystem, folder: string): boolean {
  return fs.status(beside(folder, "partial")) !== null && isUnfinished(fs, folder);
}

/** Where the old data of `path` is, if an overwrite moved it aside and has not put the new data in its place. */
export function displacedData(fs: FileSystem, path: string): string | null {
  const replaced = beside(path, "replaced");
  if (!fs.status(replaced) || fs.status(beside(path, "partial"))) return null;
  const now = fs.status(path);
  if (!now) return replaced;
  return now.isDirectory && (isUnfinished(fs, path) || fs.list(path).length === 0) ? replaced : null;
}
