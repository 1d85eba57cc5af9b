import { randomUUID } from "node:crypto";

const LONG_INTEGER = /(?:^|[\s:,[])-?\d{16}/;
const TOKENS = /"[^"\\]*(?:\\.[^"\\]*)*"?|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?|NaN|-?Infinity/g;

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

/** `JSON.parse`, but an integer beyond 2^53 is a bigint, and Python's bare NaN and Infinity are numbers. */
export function parseJson(text: string): unknown {
  if (!LONG_INTEGER.test(text)) {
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
