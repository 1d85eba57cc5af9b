import { fileURLToPath } from "node:url";

export const KERNELSPEC = { name: "kindling", display_name: "Kindling", language: "typescript" } as const;

/** The command line that starts a kernel. */
export function kernelCommand(connectionFile: string): string[] {
  return [
    process.execPath,
    // Terminating a spinning cell leaves Node's stack of async contexts unbalanced, which is otherwise fatal.
    "--no-force-async-hooks-checks",
    fileURLToPath(new URL("../main.js", import.meta.url)),
    connectionFile,
  ];
}
