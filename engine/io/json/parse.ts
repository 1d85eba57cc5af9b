import { randomUUID } from "node:crypto";

const LONG_INTEGER = /(?:^|[\s:,[])-?\d{16}/;
const TOKENS = /"[^"\\]*(?:\\.[^"\\]*)*"?|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?|NaN|-?Infinity/g;

const LONG_DIGITS = 16;

const isDigitAt = (text: string, at: number): boolean => text.charCodeAt(at) >= 48 && text.charCodeAt(at) <= 57;

/** Sets aside the numbers that `JSON.parse` would round or refuse, and puts them back in what it builds. */
function parseExactly(text: string): unknown {
  const mark = randomUUID();
  const marked = text.replace(TOKENS, (token) => {
    const special = /^(-?\d{16,}|NaN|-?Infinity)$/.test(token) && !Number.isSafeInteger(Number(token));
    return special ? `"${mark}${token}"` : token;
  });
  if (marked.length === text.length) return JSON.parse(text);
  return JSON.parse(marked, (key, value) => {
    if (key.startsWith(mark)) throw new SyntaxError(`The name ${key.slice(mark.length)} needs quotes`);
    if (typeof value !== "string" || !value.startsWith(mark)) return value;
    const token = value.slice(mark.length);
    return /\d/.test(token) ? BigInt(token) : Number(token);
  });
}

/** False only if no part of `text` has an integer that a number may be too small for. */
function mayHoldLongInteger(text: string): boolean {
  // Sixteen digits in a row cannot lie between two places that are sixteen apart.
  for (let at = LONG_DIGITS - 1; at < text.length; at += LONG_DIGITS) {
    if (!isDigitAt(text, at)) continue;
    let [start, end] = [at, at + 1];
    while (start > 0 && isDigitAt(text, start - 1)) start--;
    while (end < text.length && isDigitAt(text, end)) end++;
    if (end - start >= LONG_DIGITS) return true;
  }
  return false;
}

/** `JSON.parse`, but an integer beyond 2^53 is a bigint, and Python's bare NaN and Infinity are numbers. */
export function parseJson(text: string): unknown {
  if (!mayHoldLongInteger(text) || !LONG_INTEGER.test(text)) {
    try {
      return JSON.parse(text);
    } catch (error) {
      if (!/NaN|Infinity/.test(text)) throw error;
    }
  }
  try {
    return parseExactly(text);
  } catch (error) {
    // The message for the text as the user has it.
    JSON.parse(text);
    throw error;
  }
}
