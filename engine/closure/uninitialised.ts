// Node 20's inspector shows a variable that is not yet initialised as undefined, so the script has to tell.

import type { Scope, ScopeManager } from "eslint-scope";
import { Recent } from "../values/recent.js";
import { userSites } from "./call-site.js";
import { type FunctionLocation, type Script, textOf } from "./inspector.js";
import { analyzeScopes, parseScript } from "./syntax.js";

interface Analysis {
  readonly scopes: ScopeManager;
  readonly lineStarts: readonly number[];
}

const analyses = new Recent<string, Analysis>(8);

function analyze(script: Script): Analysis {
  const text = textOf(script);
  const breaks = [...text.matchAll(/\r\n|[\n\r\u2028\u2029]/g)];
  const lineStarts = [-script.startColumn, ...breaks.map((match) => match.index + match[0].length)];
  return { scopes: analyzeScopes(parseScript(text)), lineStarts };
}

/** Whether the code that declares `name`, as seen from `location`, is running and has yet to pass the declaration. */
export function isUninitialised(name: string, { script, line, column }: FunctionLocation): boolean {
  const running = [...userSites()].filter((site) => site.file === script.file);
  if (running.length === 0) return false;
  const { scopes, lineStarts } = analyses.obtain(script.id, () => analyze(script));
  const offsetOf = (row: number, position: number): number => lineStarts[row - script.startLine] + position;
  const scopeAt = (offset: number): Scope | undefined =>
    scopes.scopes.findLast(({ block: { range } }) => range && range[0] <= offset && offset < range[1]);

  let scope: Scope | null | undefined = scopeAt(offsetOf(line, column));
  while (scope && !scope.set.has(name)) scope = scope.upper;
  const definition = scope?.set.get(name)?.defs[0];
  const lexical =
    definition?.type === "ClassName" || (definition?.type === "Variable" && definition.parent.kind !== "var");
  if (!scope || !lexical) return false;

  const { variableScope } = scope;
  const [start] = scope.block.range as [number, number];
  const [, end] = definition.node.range as [number, number];
  return running
    .map((site) => offsetOf(site.line - 1, site.column - 1))
    .some((offset) => start <= offset && offset < end && scopeAt(offset)?.variableScope === variableScope);
}
