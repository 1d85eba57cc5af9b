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
  return text.length > most ? `${text.slice(0, most - 1)}…` : text;
}
