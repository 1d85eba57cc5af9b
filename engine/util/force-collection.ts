import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

let collectGarbage: (() => void) | undefined;

/** Runs a full garbage collection, in a process that was not started with `--expose-gc`. */
export function forceCollection(): void {
  if (!collectGarbage) setFlagsFromString("--expose-gc");
  collectGarbage ??= runInNewContext("gc") as () => void;
  collectGarbage();
}
