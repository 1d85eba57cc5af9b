// Writes what `toJson` gives. The usual kinds of value go straight into bytes, and any other through `toJson`.

import { isOwnField, isStruct } from "../fields.js";
import { plainTimeOf } from "../iso-dates.js";
import type { TextOutput } from "../text/output.js";
import { numberText, toJson } from "./stringify.js";

const codesOf = (text: string): number[] => Array.from(text, (character) => character.charCodeAt(0));
const [QUOTE, COMMA, COLON] = codesOf('",:');
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = codesOf("[]{}");

/** A longer string is quicker to leave to `JSON.stringify` than to look through. */
const LONGEST_SCANNED = 64;

/** Adds what `numberText` gives. */
export function writeNumber(output: TextOutput, value: number): void {
  if (Object.is(value | 0, value)) output.integer(value | 0);
  else output.text(numberText(value));
}

function writeString(output: TextOutput, text: string): void {
  if (text.length > LONGEST_SCANNED || !output.quotedIfPlain(text)) output.text(JSON.stringify(text));
}

function writeArray(output: TextOutput, array: readonly unknown[]): void {
  output.byte(OPEN_ARRAY);
  for (let i = 0; i < array.length; i++) {
    if (i > 0) output.byte(COMMA);
    writeJson(output, array.at(i));
  }
  output.byte(CLOSE_ARRAY);
}

function writeFields(output: TextOutput, object: object): void {
  output.byte(OPEN_OBJECT);
  let written = 0;
  for (const name in object) {
    const value = isOwnField(object, name) ? object[name as keyof object] : undefined;
    if (value === undefined) continue;
    if (written++ > 0) output.byte(COMMA);
    writeString(output, name);
    output.byte(COLON);
    writeJson(output, value);
  }
  output.byte(CLOSE_OBJECT);
}

function writeObject(output: TextOutput, value: object): void {
  const millis = plainTimeOf(value);
  if (!Number.isNaN(millis)) {
    output.byte(QUOTE);
    output.isoDate(millis);
    output.byte(QUOTE);
  } else if (isStruct(value) && !("toJSON" in value)) writeFields(output, value);
  else output.text(toJson(value));
}

export function writeJson(output: TextOutput, value: unknown): void {
  if (typeof value === "string") writeString(output, value);
  else if (typeof value === "number" && Number.isFinite(value)) writeNumber(output, value);
  else if (Array.isArray(value)) writeArray(output, value);
  else if (typeof value === "object" && value !== null) writeObject(output, value);
  else output.text(toJson(value));
}
