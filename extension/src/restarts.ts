import type { Kernel, KernelMessage } from "@jupyterlab/services";

/** In these, the kernel's process is gone or going. */
export const DOWN: readonly Kernel.Status[] = ["restarting", "autorestarting", "terminating", "dead"];

/**
 * Calls `onRestart` when another process starts to speak for `kernel`. A connection's status does not tell, if the
 * restart was asked for through another notebook, console or page. Gives the function that stops this.
 */
export function watchRestarts(kernel: Kernel.IKernelConnection, onRestart: () => void): () => void {
  let process: string | undefined;
  const listen = (_kernel: unknown, { header, content }: KernelMessage.IIOPubMessage): void => {
    // The server makes up these messages, under a session of its own.
    if (DOWN.includes((content as KernelMessage.IStatusMsg["content"]).execution_state)) return;
    const before = process;
    process = header.session;
    if (before !== undefined && before !== process) onRestart();
  };
  kernel.iopubMessage.connect(listen);
  return () => void kernel.iopubMessage.disconnect(listen);
}
