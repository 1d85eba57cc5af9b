import { accessSync, constants, mkdirSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

/** Checks now that a file can be written, so that a long run does not end with nowhere to go. Gives the writer. */
export function prepareSave(path: string): (text: string) => void {
  const existing = statSync(path, { throwIfNoEntry: false });
  if (existing?.isDirectory()) throw new Error(`${path} is a folder. Name a file.`);
  // A pipe or a device must not be replaced.
  if (existing && !existing.isFile()) return (text) => writeFileSync(path, text);

  const target = existing ? realpathSync(path) : path;
  mkdirSync(dirname(target), { recursive: true });
  accessSync(dirname(target), constants.W_OK);
  // Whole or not at all, since it may be the notebook that was read.
  return (text) => {
    const draft = `${target}.${process.pid}.tmp`;
    try {
      writeFileSync(draft, text, { flag: "wx", mode: existing?.mode });
      renameSync(draft, target);
    } finally {
      rmSync(draft, { force: true });
    }
  };
}
