import { types } from "node:util";
import { toJson } from "../json/stringify.js";
import { writeJson } from "../json/writer.js";
import { TextOutput } from "./output.js";

const LINE_FEED = 10;

/** A record as text: itself, what its own `toString` gives, or else JSON. */
export function textLine(record: unknown): string {
  if (typeof record !== "object" || record === null) return String(record);
  if (types.isDate(record)) return record.toJSON() ?? "";
  const describesItself = record.toString && !/\[native code\]/.test(String(record.toString));
  return describesItself && !types.isTypedArray(record) ? String(record) : toJson(record);
}

/** Adds what `textLine` gives. */
export function writeText(output: TextOutput, record: unknown): void {
  const method = typeof record === "object" && record?.toString;
  if (method === Object.prototype.toString || method === Array.prototype.toString) writeJson(output, record);
  else output.text(textLine(record));
}

/** A line for each record. Each piece is overwritten by the next. */
export function* lineBytes(
  chunks: Iterable<unknown[]>,
  writeLine: (output: TextOutput, record: unknown) => void,
): Generator<Uint8Array> {
  const output = new TextOutput();
  for (const chunk of chunks) {
    for (let i = 0; i < chunk.length; i++) {
      writeLine(output, chunk[i]);
      output.byte(LINE_FEED);
      if (output.isFull) yield output.take();
    }
  }
  const rest = output.take();
  if (rest.length > 0) yield rest;
}
