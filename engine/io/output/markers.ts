// The names by which a save tells readers, and later saves, what state its output is in.

import { basename, dirname } from "node:path";
import type { FileSystem } from "../file-system.js";

export const SUCCESS = "_SUCCESS";
/** Hadoop's name for work in progress. A folder that has it and no `_SUCCESS` may lack parts. */
export const TEMPORARY = "_temporary";

/** A hidden neighbour of a path. It is on the same disk, so that moving data between the two is a rename. */
export function beside(path: string, role: "saving" | "replaced" | "kindling"): string {
  return `${dirname(path).replace(/\/$/, "")}/.${basename(path)}.${role}`;
}

export function isUnfinished(fs: FileSystem, folder: string): boolean {
  return fs.status(`${folder}/${TEMPORARY}`) !== null && fs.status(`${folder}/${SUCCESS}`) === null;
}

/** Where the old data of `path` is, if an overwrite moved it aside and has not put the new data in its place. */
export function displacedData(fs: FileSystem, path: string): string | null {
  const replaced = beside(path, "replaced");
  if (!fs.status(replaced)) return null;
  const now = fs.status(path);
  return !now || (now.isDirectory && isUnfinished(fs, path)) ? replaced : null;
}
