import { types } from "node:util";
import { quoted } from "../errors.js";
import { toJson } from "../json/stringify.js";

const WRITE_CHARACTERS = 256 * 1024;
const LONE_SURROGATE = /\p{Surrogate}/u;

/** A record as text: itself, what its own `toString` gives, or else JSON. */
export function textLine(record: unknown): string {
  if (typeof record !== "object" || record === null) return String(record);
  if (types.isDate(record)) return record.toJSON() ?? "";
  const describesItself = record.toString && !/\[native code\]/.test(String(record.toString));
  return describesItself && !types.isTypedArray(record) ? String(record) : toJson(record);
}

/** Refuses text that UTF-8 cannot hold, which would otherwise be saved as U+FFFD. */
export function checkEncodable(text: string): string {
  const at = text.search(LONE_SURROGATE);
  if (at < 0) return text;
  throw new TypeError(
    `The text ${quoted(text.slice(Math.max(0, at - 20), at + 20))} holds half of a character, as a slice through ` +
      "an emoji leaves, and UTF-8 cannot store that. Call toWellFormed() on it, or use saveAsObjectFile.",
  );
}

export function* lineBytes(chunks: Iterable<unknown[]>, lineOf: (record: unknown) => string): Generator<Uint8Array> {
  let text = "";
  for (const chunk of chunks) {
    for (const record of chunk) {
      text += `${lineOf(record)}\n`;
      if (text.length < WRITE_CHARACTERS) continue;
      yield Buffer.from(checkEncodable(text));
      text = "";
    }
  }
  if (text) yield Buffer.from(checkEncodable(text));
}
