// TypeScript to JavaScript with every token on its original line, so that no stack trace needs a source map.

import { SourceMap, type SourceMapping } from "node:module";
import { type Options, type Program, parse, type SourceLocation, type Token, type TokenType, tokTypes } from "acorn";
import { SyntaxProblems } from "./problem.js";
import { problemOf, ts } from "./typescript.js";

const MODULE: Options = { ecmaVersion: "latest", sourceType: "module" };

/** A line break after or before one of these would change what the code means. */
const JOINS_NEXT = new Set(["return", "throw", "yield", "break", "continue", "async"]);
const JOINS_PREVIOUS = new Set(["=>", "++", "--"]);

/** An unused import is dropped unless `keepImports`, which a cell needs since a later cell may use it. */
export function transpile(source: string, keepImports: boolean): string {
  const { outputText, sourceMapText, diagnostics } = ts.transpileModule(source, {
    fileName: "source.ts",
    reportDiagnostics: true,
    compilerOptions: {
      target: ts.ScriptTarget.ES2023,
      module: ts.ModuleKind.Preserve,
      moduleDetection: ts.ModuleDetectionKind.Force,
      verbatimModuleSyntax: keepImports,
      removeComments: true,
      sourceMap: true,
    },
  });
  if (diagnostics?.length) throw new SyntaxProblems(diagnostics.map((found) => problemOf("SyntaxError", found)));
  return restoreLines(outputText, new SourceMap(JSON.parse(sourceMapText as string)));
}

export function parseModule(code: string): Program {
  return parse(code, { ...MODULE, ranges: true, locations: true });
}

function restoreLines(code: string, map: SourceMap): string {
  const tokens = tokenize(code, map);
  const origins = tokens.map(({ loc }) => originOf(map, (loc as SourceLocation).start));
  const inOrder = longestAscending(origins.map(({ line }) => line));
  let result = "";
  let line = 0;
  let previous = { text: "", end: 0, isTemplateText: false };
  for (const [index, { type, start, end }] of tokens.entries()) {
    const text = code.slice(start, end);
    const origin = origins[index];
    const inTemplate = isTemplateText(type) || previous.isTemplateText;
    const mayBreak = !inTemplate && !JOINS_NEXT.has(previous.text) && !JOINS_PREVIOUS.has(text);
    if (mayBreak && inOrder.has(index) && origin.line > line) {
      result += "\n".repeat(origin.line - line) + " ".repeat(origin.column);
      line = origin.line;
    } else if (start > previous.end) result += " ";
    result += text;
    line += text.split("\n").length - 1;
    previous = { text, end, isTemplateText: isTemplateText(type) };
  }
  return result;
}

/**
 * The indexes of the most values that never descend. TypeScript moves a few tokens, such as parameter properties
 * and decorators, and those must not drag the rest off their lines.
 */
function longestAscending(values: readonly number[]): Set<number> {
  const ends: number[] = [];
  const before = values.map((value, index) => {
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (values[ends[middle]] <= value) low = middle + 1;
      else high = middle;
    }
    ends[low] = index;
    return ends[low - 1];
  });
  const chosen = new Set<number>();
  for (let index = ends.at(-1); index !== undefined; index = before[index]) chosen.add(index);
  return chosen;
}

function isTemplateText(type: TokenType): boolean {
  return type === tokTypes.template || type === tokTypes.invalidTemplate;
}

/** Parsing also finds the early errors that TypeScript leaves to its type checker, such as a name declared twice. */
function tokenize(code: string, map: SourceMap): Token[] {
  const tokens: Token[] = [];
  try {
    parse(code, { ...MODULE, locations: true, onToken: tokens });
  } catch (error) {
    const { message, loc } = error as SyntaxError & { loc?: { line: number; column: number } };
    if (!loc) throw error;
    const problem = { kind: "SyntaxError", message: message.replace(/ \(\d+:\d+\)$/, "."), code: null } as const;
    throw new SyntaxProblems([{ ...problem, ...originOf(map, loc), length: 1 }]);
  }
  return tokens;
}

function originOf(
  map: SourceMap,
  { line, column }: { line: number; column: number },
): { line: number; column: number } {
  const { originalLine = 0, originalColumn = 0 } = map.findEntry(line - 1, column) as Partial<SourceMapping>;
  return { line: originalLine, column: originalColumn };
}
