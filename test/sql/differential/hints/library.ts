import { COLLECTION_HINTS } from "./collections.js";
import { DATETIME_HINTS } from "./datetime.js";
import type { Hints } from "./hint.js";
import { JSON_HINTS } from "./json.js";
import { TEXT_HINTS } from "./text.js";

/** For the functions of text, dates and collections. */
export const LIBRARY_HINTS: Hints = { ...TEXT_HINTS, ...JSON_HINTS, ...DATETIME_HINTS, ...COLLECTION_HINTS };
