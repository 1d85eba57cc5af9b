// Parsers for the values of settings. Each throws what it expected, and the caller names the setting.

const UNITS = "bkmgt";

/** Reads Spark's sizes, such as `512m` or `2gb`. A bare number counts in `unit`. */
export function parseSize(text: string, unit: "b" | "m" = "b"): number {
  const match = /^(\d+(?:\.\d+)?)(?:([kmgt])i?b?|(b))?$/i.exec(text);
  if (!match) throw new Error("a size such as 512m or 2g");
  return Math.floor(Number(match[1]) * 1024 ** UNITS.indexOf((match[2] ?? match[3] ?? unit).toLowerCase()));
}

export function parseCount(text: string, most: number, least = 1): number {
  if (!/^\d+$/.test(text) || Number(text) < least || Number(text) > most)
    throw new Error(`a whole number from ${least} to ${most}`);
  return Number(text);
}

export function parseFraction(text: string): number {
  const value = text === "" ? Number.NaN : Number(text);
  if (!(value >= 0 && value <= 1)) throw new Error("a number from 0 to 1");
  return value;
}

export function parseChoice<const T extends string>(text: string, choices: readonly T[]): T {
  const choice = choices.find((candidate) => candidate === text);
  if (!choice) throw new Error(`one of ${choices.join(", ")}`);
  return choice;
}
