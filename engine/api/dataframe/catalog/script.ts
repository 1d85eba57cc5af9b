import { tokenize } from "../../../sql/parse/lexer.js";

/** Splits SQL at its semicolons, into one text or more. Each is indented to where it stood, so errors point there. */
export function statementsOf(script: string): string[] {
  const statements: string[] = [];
  let start = 0;
  let isEmpty = true;
  let indent = "";
  for (const token of tokenize(script)) {
    if (token.key !== ";" && token.kind !== "end") {
      isEmpty = false;
      continue;
    }
    const text = script.slice(start, token.end);
    if (!isEmpty) statements.push(indent + text);
    const lines = text.split("\n");
    if (lines.length > 1) indent = indent.replaceAll(" ", "") + "\n".repeat(lines.length - 1);
    indent += " ".repeat(lines[lines.length - 1].length);
    start = token.end;
    isEmpty = true;
  }
  return statements.length > 0 ? statements : [script];
}
