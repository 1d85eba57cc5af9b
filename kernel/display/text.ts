import { type InspectOptions, inspect } from "node:util";

const MAX_DEPTH = 6;
/** Another level is shown only while the text is shorter than this. */
const ROOMY_CHARACTERS = 20_000;
const MAX_CHARACTERS = 100_000;

/** A value as Node would print it, as deep as stays readable. */
export function textOf(value: unknown): string {
  const options: InspectOptions = { maxArrayLength: 100, maxStringLength: 10_000, breakLength: 100 };
  let text = inspect(value, { ...options, depth: 1 });
  for (let depth = 2; depth <= MAX_DEPTH; depth++) {
    const deeper = inspect(value, { ...options, depth });
    if (deeper === text || deeper.length > ROOMY_CHARACTERS) break;
    text = deeper;
  }
  return clip(text, MAX_CHARACTERS);
}

export function clip(text: string, most: number): string {
  // Half of a surrogate pair is not text.
  return text.length > most ? `${text.slice(0, most - 1).replace(/[\ud800-\udbff]$/, "")}…` : text;
}

const SIGNS: Readonly<Record<string, string>> = { "\n": "↵", "\r": "␍", "\t": "→" };

/** What a reader would miss: spaces at an end or in a run, line breaks, and characters with no shape of their own. */
export const HIDDEN = /^ +| +$| {2,}|[\p{Cc}\p{Zl}\p{Zp}\u00a0\u00ad\u200b\u202a-\u202e\u2066-\u2069\ufeff]/gu;

/** The sign that stands for a match of `HIDDEN`. */
export function signFor(hidden: string): string {
  if (hidden.startsWith(" ")) return "·".repeat(hidden.length);
  return SIGNS[hidden] ?? `\\u${hidden.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** Text on one line, with a sign for all that is hidden in it. */
export function visibleText(text: string): string {
  return text === "" ? '""' : text.replace(HIDDEN, signFor);
}

const SIGNIFICANT_DIGITS = 6;
const LEAST_DECIMALS = 2;

/** A number for reading: six significant digits, but never without its whole part and its hundredths. */
export function roundedText(number: number): string {
  if (Number.isSafeInteger(number) || !Number.isFinite(number)) return inspect(number);
  const size = Math.abs(number);
  const keepsDecimals = size >= 10 ** (SIGNIFICANT_DIGITS - LEAST_DECIMALS) && size <= Number.MAX_SAFE_INTEGER;
  return String(Number(keepsDecimals ? number.toFixed(LEAST_DECIMALS) : number.toPrecision(SIGNIFICANT_DIGITS)));
}
