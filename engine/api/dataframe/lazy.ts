// The classes that the package exports are only signatures. All else is loaded when SQL is first used, so that launch
// is no slower for those who never use it.

import { createRequire } from "node:module";
import type * as Internals from "./internals.js";

let loaded: typeof Internals | undefined;

export function internals(): typeof Internals {
  loaded ??= createRequire(import.meta.url)("./internals.js") as typeof Internals;
  return loaded;
}
