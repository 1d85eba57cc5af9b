import { CORE_HINTS } from "./core.js";
import type { Hint } from "./hint.js";
import { LIBRARY_HINTS } from "./library.js";

const HINTS = new Map<string, Hint>();
for (const [names, hint] of [CORE_HINTS, LIBRARY_HINTS].flatMap(Object.entries)) {
  for (const name of names.split(" ")) HINTS.set(name, { ...HINTS.get(name), ...hint });
}

export function hintFor(name: string): Hint {
  return HINTS.get(name) ?? {};
}
