// Splits a cell into code and magics. It never throws: a mistake in a magic shows when its turn comes.

import { findMagicLines, type Vocabulary } from "./magic-lines.js";
import { SQL_MAGIC, sqlAsCode } from "./sql.js";

export interface CodeStep {
  readonly kind: "code";
  /** It starts at the start of its line. */
  readonly text: string;
  /** From 0. */
  readonly line: number;
}

export interface MagicStep {
  readonly kind: "magic";
  readonly name: string;
  readonly args: readonly string[];
  /** From its first `%` to the end of its arguments. */
  readonly start: number;
  readonly end: number;
  /** What it applies to, as text and as steps: the rest of the cell, or of its line. */
  readonly body: string;
  readonly steps: readonly Step[];
}

export type Step = CodeStep | MagicStep;

export interface ParsedCell {
  readonly steps: readonly Step[];
  /** The cell as TypeScript: the magics are blanked, and all else is where it was, up to any `%%sql`. */
  readonly script: string;
}

/** The one line magic that takes code instead of arguments. */
const TAKES_CODE = "%time";
const WORD = /(?:"(?:\\.|[^"\\])*"|'[^']*'|\S)+/g;
const QUOTED = /"(?:\\.|[^"\\])*"|'([^']*)'/g;

export function parseCell(code: string, vocabulary: Vocabulary): ParsedCell {
  const top: Step[] = [];
  let steps = top;
  let script = "";
  let line = 0;
  let afterCode = false;
  const addCode = (into: Step[], end: number, indent = 0): void => {
    const text = code.slice(script.length, end);
    if (text.trim()) {
      into.push({ kind: "code", text: " ".repeat(indent) + text, line });
      afterCode = true;
    }
    script += text;
    line += text.match(/\r\n?|\n/g)?.length ?? 0;
  };

  for (const { name, start, end: lineEnd } of findMagicLines(code, vocabulary)) {
    addCode(steps, start);
    const rest = code.slice(start + name.length, lineEnd);
    const inner: Step[] = [];
    const end = name === TAKES_CODE ? start + name.length : lineEnd;
    const isCellMagic = name.startsWith("%%");
    const body = isCellMagic ? code.slice(lineEnd).replace(/^\r?\n/, "") : rest.trim();
    const args = name === TAKES_CODE ? [] : splitWords(rest);
    steps.push({ kind: "magic", name, args, start, end, body, steps: inner });
    if (name === SQL_MAGIC) {
      const text = sqlAsCode(args, body);
      if (text) inner.push({ kind: "code", text, line });
      return { steps: top, script: `${script};${text ?? ""}` };
    }
    // The semicolon keeps the code on either side from reading as one statement.
    script += (afterCode ? ";" : "").padEnd(end - start);
    addCode(inner, lineEnd, name.length);
    if (isCellMagic) steps = inner;
  }
  addCode(steps, code.length);
  return { steps: top, script };
}

/** All steps, with those inside magics, in the order of the source. */
export function allSteps(steps: readonly Step[]): Step[] {
  return steps.flatMap((step) => (step.kind === "code" ? [step] : [step, ...allSteps(step.steps)]));
}

export function codeSteps(steps: readonly Step[]): CodeStep[] {
  return allSteps(steps).filter((step) => step.kind === "code");
}

/** Splits at spaces outside quotes. Double quotes take JSON's escapes, and a word that starts with `//` starts a comment. */
export function splitWords(text: string): string[] {
  const words: string[] = text.match(WORD) ?? [];
  const comment = words.findIndex((word) => word.startsWith("//"));
  return words.slice(0, comment < 0 ? undefined : comment).map((word) => word.replace(QUOTED, unquote));
}

function unquote(quoted: string, single: string | undefined): string {
  if (single !== undefined) return single;
  return quoted.slice(1, -1).replace(/\\(?:["\\nrtbf]|u[\da-fA-F]{4})/g, (sequence) => JSON.parse(`"${sequence}"`));
}
