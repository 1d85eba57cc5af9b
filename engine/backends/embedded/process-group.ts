/** Signals an executor and whatever its tasks started. Each executor leads a process group, except on Windows. */
export function signalGroup(pid: number, signal: "SIGINT" | "SIGKILL"): void {
  try {
    if (process.platform !== "win32") process.kill(-pid, signal);
    else if (signal === "SIGKILL") process.kill(pid, signal);
  } catch {
    // Nothing is left of the group.
  }
}
