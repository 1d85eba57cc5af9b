const POLL_MS = 500;

/** Calls back once the launcher has died. A kernel started as independent has no JPY_PARENT_PID, and stays. */
export function watchParent(onDeath: () => void): void {
  if (!process.env.JPY_PARENT_PID) return;
  const parent = process.ppid;
  // On Windows the variable holds a handle.
  const launcher = process.platform === "win32" ? parent : Number(process.env.JPY_PARENT_PID);
  const timer = setInterval(() => {
    if (process.ppid === parent && exists(launcher)) return;
    clearInterval(timer);
    onDeath();
  }, POLL_MS).unref();
}

function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}
