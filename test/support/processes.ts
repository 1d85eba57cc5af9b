import { spawnSync } from "node:child_process";

/** A process that has ended but was never reaped, as in a container without an init, is not running. */
export function isRunning(pid: number) {
  const { stdout, error } = spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" });
  if (error) throw error;
  return /^\s*[^Z\s]/.test(stdout);
}
