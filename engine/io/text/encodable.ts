import { quoted } from "../errors.js";

const LONE_SURROGATE = /\p{Surrogate}/u;

/** Refuses text that UTF-8 cannot hold, which would otherwise be saved as U+FFFD. */
export function checkEncodable(text: string): string {
  if ((text as string & { isWellFormed(): boolean }).isWellFormed()) return text;
  const at = text.search(LONE_SURROGATE);
  throw new TypeError(
    `The text ${quoted(text.slice(Math.max(0, at - 20), at + 20))} holds half of a character, as a slice through ` +
      "an emoji leaves, and UTF-8 cannot store that. Call toWellFormed() on it, or use saveAsObjectFile.",
  );
}
