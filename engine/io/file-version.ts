// Whether a file is still the one that was listed.

import { hostname } from "node:os";
import type { FileSystem, FileVersion } from "./file-system.js";

const SECOND_MS = 1000;

/** An object store may give milliseconds in a listing, and whole seconds when it is asked about one file. */
function isSameRemoteTime(a: number, b: number): boolean {
  const isRounded = a % SECOND_MS === 0 || b % SECOND_MS === 0;
  return isRounded ? Math.floor(a / SECOND_MS) === Math.floor(b / SECOND_MS) : a === b;
}

function isSameVersion(listed: FileVersion, found: FileVersion): boolean {
  if (listed.size !== found.size) return false;
  if (listed.etag && found.etag) return listed.etag === found.etag;
  if (!found.stamp) return isSameRemoteTime(listed.modifiedMs, found.modifiedMs);
  if (listed.modifiedMs !== found.modifiedMs) return false;
  if (listed.stamp?.host !== found.stamp.host) return true;
  return listed.stamp.inode === found.stamp.inode && listed.stamp.changedMs === found.stamp.changedMs;
}

function mismatch({ path, stamp }: FileVersion, exists: boolean): Error {
  const how = `${exists ? "changed" : "was removed"} while a job was reading it`;
  const host = hostname();
  if (!stamp || stamp.host === host) return new Error(`${path} ${how}. Run the job again once the file is at rest.`);
  const problem = exists ? `differs between ${stamp.host} and ${host}` : `is on ${stamp.host} and not on ${host}`;
  return new Error(
    `${path} ${problem}, or ${how}. Put it on a file system that all hosts share, or copy it to the same path on each.`,
  );
}

/** Throws unless the path still holds the listed version, or on another host a copy of it. */
export function checkVersion(fs: FileSystem, listed: FileVersion): void {
  const found = fs.status(listed.path);
  if (found && (isSameVersion(listed, found) || fs.isCopy?.(listed, found))) return;
  throw mismatch(listed, found !== null);
}
