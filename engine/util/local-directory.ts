// A context's temporary folder. Its name says which process owns it, so that a later context can sweep it.

import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, readlinkSync, rmSync } from "node:fs";
import { lstat, readdir, rm } from "node:fs/promises";
import { hostname } from "node:os";
import { join, resolve } from "node:path";

/** A pid means something only on one host and in one container, and several may share a folder. */
function ownerPrefix(): string {
  let namespace = "";
  try {
    namespace = readlinkSync("/proc/self/ns/pid");
  } catch {
    // Only Linux has pid namespaces.
  }
  return `kindling-${createHash("sha256").update(hostname()).update(namespace).digest("hex").slice(0, 8)}-`;
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "ESRCH";
  }
}

/** Names this process among all that may share a folder. */
export function processTag(): string {
  return `${ownerPrefix()}${process.pid}`;
}

/** Whether the tag is that of a process on this machine which has ended. */
export function hasEnded(tag: string): boolean {
  const pid = new RegExp(`^${ownerPrefix()}(\\d+)$`).exec(tag)?.[1];
  return pid !== undefined && !isAlive(Number(pid));
}

/** Makes a folder under `parent` that only this user can enter. */
export function createContextDirectory(parent: string): string {
  try {
    mkdirSync(parent, { recursive: true });
    return mkdtempSync(join(resolve(parent), `${processTag()}-`));
  } catch (error) {
    throw new Error(`Cannot make a temporary folder (${(error as Error).message}). Set spark.local.dir to another.`);
  }
}

/** Removes the folders under `parent` that this user's dead processes left. */
export async function sweepAbandoned(parent: string): Promise<void> {
  for (const name of await readdir(parent).catch(() => [])) {
    const tag = /^(kindling-.+)-\w{6}$/.exec(name)?.[1];
    if (!tag || !hasEnded(tag)) continue;
    const path = join(parent, name);
    const status = await lstat(path).catch(() => null);
    if (status && status.uid === (process.getuid?.() ?? status.uid)) await discard(path);
  }
}

/** Removes a temporary file or folder. What cannot be removed now is left to a later sweep. */
export async function discard(path: string): Promise<void> {
  await rm(path, { recursive: true, force: true }).catch(() => {});
}

export function discardSync(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true, maxRetries: 2, retryDelay: 10 });
  } catch {
    // Left to a later sweep.
  }
}
