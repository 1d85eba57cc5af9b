// Whether a save may take the place of what is at its path.

import { basename } from "node:path";
import type { FileSystem } from "../file-system.js";
import type { TableWriteOptions } from "../options.js";
import { MANIFEST } from "./manifest.js";
import { SUCCESS, TEMPORARY } from "./markers.js";

export type DestinationOptions = Pick<TableWriteOptions, "mode" | "singleFile">;

/** What saves by Kindling and Spark keep beside their parts, and what file browsers leave behind. */
const BOOKKEEPING = new Set([
  SUCCESS,
  TEMPORARY,
  MANIFEST,
  "_kindling.table",
  "_metadata",
  "_common_metadata",
  ".DS_Store",
  ".ipynb_checkpoints",
]);
const PART_OR_CHECKSUM = /^part-(?:[mr]-)?\d|^\..*\.crc$/;

/** The first thing in a folder, or in its partition folders, that no save would have put there. */
function firstStranger(fs: FileSystem, folder: string): string | null {
  for (const { path, isDirectory } of fs.list(folder)) {
    const name = basename(path);
    if (BOOKKEEPING.has(name) || (!isDirectory && PART_OR_CHECKSUM.test(name))) continue;
    const stranger = isDirectory && name.includes("=") ? firstStranger(fs, path) : path;
    if (stranger) return stranger;
  }
  return null;
}

function whyNotOutput(fs: FileSystem, folder: string): string | null {
  const names = fs.list(folder).map((entry) => basename(entry.path));
  if (names.length > 0 && !names.includes(SUCCESS) && !names.includes(TEMPORARY)) return `it has no ${SUCCESS} file`;
  const stranger = firstStranger(fs, folder);
  return stranger && `it holds ${stranger}`;
}

export function checkDestination(fs: FileSystem, path: string, { mode, singleFile }: DestinationOptions): void {
  const existing = fs.status(path);
  if (!existing) return;
  if (mode !== "overwrite") {
    const kind = existing.isDirectory ? "directory" : "file";
    throw new Error(`Output ${kind} ${path} already exists. Pass { mode: "overwrite" }, or choose another path.`);
  }
  if (!existing.isDirectory && singleFile) return;
  const reason = existing.isDirectory ? whyNotOutput(fs, path) : "it is a file, and this save writes a directory";
  if (!reason) return;
  throw new Error(
    `Cannot overwrite ${path}, which is not a save's output: ${reason}. Delete it yourself, or choose another path.`,
  );
}
