import { createRequire } from "node:module";
import type TypeScript from "typescript";
import type { Problem } from "./problem.js";

/** Required, not imported: an import would first scan all 9 MB of it for the names that it exports. */
export const ts: typeof TypeScript = createRequire(import.meta.url)("typescript");

export function problemOf(kind: Problem["kind"], diagnostic: TypeScript.Diagnostic): Problem {
  const { line, character } = diagnostic.file?.getLineAndCharacterOfPosition(diagnostic.start ?? 0) ?? {};
  return {
    kind,
    message: ts.flattenDiagnosticMessageText(diagnostic.messageText, "\n"),
    code: diagnostic.code,
    line: line ?? 0,
    column: character ?? 0,
    length: diagnostic.length ?? 1,
  };
}

export function parse(code: string): TypeScript.SourceFile {
  return ts.createSourceFile("cell.ts", code, ts.ScriptTarget.Latest);
}
