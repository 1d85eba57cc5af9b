// `(row) => ({ ...row, km })` is how a field is added to rows, and a spread copies them a key at a time. So such a
// function gets a variant that gives only `{ km }`, and a loop that knows the row's keys writes the rest as a literal.

import type { Program } from "acorn";
import { type Insertion, type Parents, withInsertions } from "../syntax.js";
import { recordSpread } from "./fields-read.js";

/** The variant's text, with each token in its place, and the keys of the object that it gives. */
export interface AdditionsCode {
  readonly expression: string;
  readonly keys: readonly string[];
}

export interface Additions {
  readonly fn: (record: unknown) => unknown;
  readonly keys: readonly string[];
}

const blank = (text: string): string => text.replace(/[^\n]/g, " ");

/** `insertions` are those that the function's own text gets. */
export function additionsCode(
  code: string,
  program: Program,
  parents: Parents,
  insertions: readonly Insertion[],
): AdditionsCode | undefined {
  const found = recordSpread(program, parents);
  if (!found) return undefined;
  const [{ start }, { start: end }] = found.literal.properties;
  const blanked = code.slice(0, start) + blank(code.slice(start, end)) + code.slice(end);
  const kept = insertions.map(({ at, text }) => ({ at, text: at === start ? blank(text) : text }));
  return { expression: withInsertions(blanked, kept), keys: found.keys };
}

const makers = new WeakMap<object, () => Additions>();

/** Notes how to make the variant of `fn`. It has copies of the variables, so neither function may assign to one. */
export function withAdditions(fn: object, make: () => Additions): object {
  makers.set(fn, make);
  return fn;
}

export const additionsOf = (fn: object): Additions | undefined => makers.get(fn)?.();
