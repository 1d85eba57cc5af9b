import { formatSite, siteOf } from "../../engine/host.js";
import type { Problem } from "./compiler/problem.js";

const MAX_SHOWN = 10;
const MAX_MESSAGE_CHARACTERS = 1500;
const EXCERPT_WIDTH = 120;

/** Source that was refused before it ran. Its `stack` is the whole report. */
export class CompileError extends Error {
  constructor(problems: readonly Problem[], file: string, source: string, ...advice: string[]) {
    super(problems[0].message);
    this.name = problems[0].kind;
    this.stack = [describeProblems(problems, file, source), ...advice].join("\n");
  }
}

/** Each problem with its line, underlined. */
export function describeProblems(problems: readonly Problem[], file: string, source: string): string {
  const lines = source.split(/\r\n?|\n/);
  const reports = problems.slice(0, MAX_SHOWN).map(({ kind, message, code, line, column, length }) => {
    const from = column < EXCERPT_WIDTH ? 0 : column - EXCERPT_WIDTH / 2;
    const excerpt = (lines[line] ?? "").slice(from, from + EXCERPT_WIDTH).replaceAll("\t", " ");
    const underline =
      " ".repeat(column - from) + "^".repeat(Math.max(1, Math.min(length, excerpt.length - column + from)));
    const heading = `${kind}: ${message.slice(0, MAX_MESSAGE_CHARACTERS)}${code === null ? "" : ` (TS${code})`}`;
    return [
      heading,
      `    at ${formatSite(siteOf(file, line + 1, column + 1))}`,
      `      ${excerpt}`,
      `      ${underline}`,
    ].join("\n");
  });
  if (problems.length > MAX_SHOWN) reports.push(`… and ${problems.length - MAX_SHOWN} more`);
  return reports.join("\n");
}
