// The learners and models that the package exports are signatures and a little arithmetic. All else is loaded at first
// use, so that launch is no slower for those who never learn anything.

import { createRequire } from "node:module";
import type * as Internals from "./internals.js";

let loaded: typeof Internals | undefined;

export function internals(): typeof Internals {
  loaded ??= createRequire(import.meta.url)("./internals.js") as typeof Internals;
  return loaded;
}
