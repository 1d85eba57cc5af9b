import type { Hints } from "./hint.js";

/** For the functions of text, dates and collections. */
export const LIBRARY_HINTS: Hints = {};
