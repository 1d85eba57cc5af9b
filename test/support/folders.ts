import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, onTestFinished } from "vitest";

function folderUntil(hook: (remove: () => void) => void) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "kindling-test-")));
  hook(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A folder that goes when the test ends. */
export const scratchFolder = () => folderUntil(onTestFinished);

/** A folder that goes when the file's tests end, after the hooks that are added later. */
export const sharedFolder = () => folderUntil(afterAll);
