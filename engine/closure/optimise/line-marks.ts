// A pass that copies code puts the copies on one line, so that all else stays where it was. A mark before each copy says
// how many lines up its original is, and an error's frames are read through the marks.

import { Recent } from "../../values/recent.js";

const MARK = /\/\*\^(\d+)\*\//g;

/** The marks of each line that has some, by `FILE:LINE`. */
const markedLines = new Recent<string, { column: number; linesUp: number }[]>(1000);

export function lineMark(linesUp: number): string {
  return `/*^${linesUp}*/`;
}

/** Takes note of the marks in code that is about to be compiled. `firstLine` is counted from 0. */
export function registerMarks(code: string, file: string, firstLine: number): void {
  if (!code.includes("/*^")) return;
  for (const [index, text] of code.split("\n").entries()) {
    const marks = [...text.matchAll(MARK)].map((match) => ({ column: match.index, linesUp: Number(match[1]) }));
    const key = `${file}:${firstLine + index + 1}`;
    markedLines.delete(key);
    if (marks.length > 0) markedLines.obtain(key, () => marks);
  }
}

/** The line on which the user wrote the code of a frame. */
export function originalLine(file: string, line: number, column: number): number {
  const key = `${file}:${line}`;
  const marks = markedLines.has(key) ? markedLines.obtain(key, () => []) : [];
  return line - (marks.findLast((mark) => mark.column < column)?.linesUp ?? 0);
}
