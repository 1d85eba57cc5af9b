// What this process may use of the machine. In a container that is set by its control groups, of which Node 20 sees
// no CPU limit, and only the innermost limit on memory.

import { readFileSync } from "node:fs";
import { availableParallelism, totalmem } from "node:os";
import { join } from "node:path";

export interface Machine {
  readonly cores: number;
  readonly memoryBytes: number;
}

/** Empty if there is no such file, as on any system but Linux. */
function contentOf(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

/**
 * The folders of this process's group and of each group above it. `controller` is empty for version 2 of control
 * groups. A container may have its own group mounted as the top one, so that the deeper folders do not exist.
 */
function groupFolders(root: string, controller: string): string[] {
  for (const line of contentOf(join(root, "proc/self/cgroup")).split("\n")) {
    const [, controllers, path] = /^\d+:([^:]*):(.*)$/.exec(line) ?? [];
    if (!controllers?.split(",").includes(controller)) continue;
    const names = path.split("/");
    return names.map((_, last) => join(root, "sys/fs/cgroup", controller, ...names.slice(0, last + 1)));
  }
  return [];
}

/** A group with no limit has "max", -1 or no file. */
function tightest(limits: readonly number[]): number {
  return Math.min(...limits.filter((limit) => limit > 0));
}

/** The limits of control groups, each infinite if there is none. `root` is where `/proc` and `/sys` are. */
export function containerLimits(root = "/"): Machine {
  const numbersIn = (folder: string, name: string): number[] => contentOf(join(folder, name)).split(" ").map(Number);
  const unified = groupFolders(root, "");
  const quotas = [
    ...unified.map((folder) => numbersIn(folder, "cpu.max")),
    ...groupFolders(root, "cpu").map((folder) => [
      ...numbersIn(folder, "cpu.cfs_quota_us"),
      ...numbersIn(folder, "cpu.cfs_period_us"),
    ]),
  ];
  return {
    cores: Math.ceil(tightest(quotas.map(([quota, period]) => quota / period))),
    memoryBytes: tightest([
      ...unified.flatMap((folder) => [...numbersIn(folder, "memory.max"), ...numbersIn(folder, "memory.high")]),
      ...groupFolders(root, "memory").flatMap((folder) => numbersIn(folder, "memory.limit_in_bytes")),
    ]),
  };
}

let found: Machine | undefined;

export function thisMachine(): Machine {
  if (found) return found;
  const { cores, memoryBytes } = containerLimits();
  found = { cores: Math.min(cores, availableParallelism()), memoryBytes: Math.min(memoryBytes, totalmem()) };
  return found;
}
