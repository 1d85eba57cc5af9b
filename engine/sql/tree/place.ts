/** Where a part of a query stands in the user's SQL, and how an error shows that. */
import { SqlError } from "../types/index.js";

export interface Place {
  /** The whole text that was parsed. */
  readonly text: string;
  readonly start: number;
  readonly end: number;
}

/** What the parser makes has a place. What the DataFrame API makes has none. */
export interface Placed {
  readonly at?: Place;
}

/** How many characters of a long line are shown on each side of the place. */
const CONTEXT = 60;

const placed = new WeakSet<Error>();

/** Adds the line of SQL to an error's message, with the place underlined. The first place given is kept. */
export function pointAt<E>(error: E, place: Place | undefined): E {
  if (place === undefined || !(error instanceof SqlError) || placed.has(error)) return error;
  placed.add(error);
  const described = `${error.message}\n${describePlace(place)}`;
  error.stack = error.stack?.replace(error.message, () => described);
  error.message = described;
  return error;
}

/** Runs `step`, and points any SQL error from it at `place`. */
export function atPlace<T>(place: Place | undefined, step: () => T): T {
  try {
    return step();
  } catch (error) {
    throw pointAt(error, place);
  }
}

function describePlace({ text, start, end }: Place): string {
  const linesBefore = text.slice(0, start).split("\n");
  const before = linesBefore[linesBefore.length - 1];
  const after = text.slice(start).split(/\r?\n/, 1)[0];
  const lead = before.length > CONTEXT ? `...${before.slice(-CONTEXT)}` : before;
  const rest = after.length > CONTEXT ? `${after.slice(0, CONTEXT)}...` : after;
  const underline = "^".repeat(Math.max(1, Math.min(end - start, after.length, CONTEXT)));
  const heading = `== SQL (line ${linesBefore.length}, position ${before.length + 1}) ==`;
  return `${heading}\n${lead}${rest}\n${lead.replace(/[^\t]/g, " ")}${underline}`;
}
