// Completion, hover help and the test for a finished cell.

import type TypeScript from "typescript";
import type { Completions, MimeBundle } from "../../protocol/language.js";
import type { OpenCell } from "./checker.js";
import { SyntaxProblems } from "./problem.js";
import { transpile } from "./transpile.js";
import { ts } from "./typescript.js";

/** TypeScript's kinds, in the words that JupyterLab has colours for. */
const KINDS: Readonly<Record<string, string>> = {
  method: "function",
  "local function": "function",
  getter: "property",
  const: "instance",
  let: "instance",
  var: "instance",
  "local var": "instance",
  alias: "instance",
  "external module name": "module",
};

/** An unterminated template and an unterminated comment. */
const OPEN_ENDED = new Set([1160, 1010]);

/** `names` are those of earlier cells, which the open cell does not import until it mentions them. */
export function complete(cell: OpenCell, code: string, position: number, names: readonly string[]): Completions {
  const found = cell.service.getCompletionsAtPosition(cell.file, cell.offset + position, {});
  const span = found?.optionalReplacementSpan ?? found?.entries[0]?.replacementSpan;
  const start = span ? span.start - cell.offset : code.slice(0, position).search(/(?<![\w$])[\w$]*$/);
  const typed = code.slice(start, position).toLowerCase();
  const entries = (found?.entries ?? []).map(({ name, kind, sortText }) => ({
    text: name,
    type: KINDS[kind] ?? kind,
    sortText,
  }));
  const seesScope = found && !found.isMemberCompletion && entries.some(({ text }) => text === "Array");
  const earlier = seesScope ? names.map((text) => ({ text, type: "instance", sortText: "" })) : [];
  const ranked = [...earlier, ...entries]
    .filter(({ text }) => text.toLowerCase().startsWith(typed))
    .sort((a, b) => a.sortText.localeCompare(b.sortText));
  const matches = new Map(ranked.map(({ text, type }) => [text, { text, type }]));
  return { matches: [...matches.values()], start, end: position };
}

/** Whether `position` is inside a string or a template, which may be unfinished. */
export function isInText(file: TypeScript.SourceFile, position: number): boolean {
  const search = (node: TypeScript.Node): boolean => {
    if (position <= node.getStart(file) || position > node.end) return false;
    if (ts.isStringLiteralLike(node)) return position < node.end || node.isUnterminated === true;
    return ts.forEachChild(node, search) ?? false;
  };
  return search(file);
}

/** Describes the name at `position`, or else the call around it. */
export function inspect({ service, file, offset }: OpenCell, position: number): MimeBundle | null {
  const info = service.getQuickInfoAtPosition(file, offset + position);
  if (info?.displayParts?.length) return help(info.displayParts, info);
  const call = service.getSignatureHelpItems(file, offset + position, undefined);
  if (!call) return null;
  const item = call.items[call.selectedItemIndex];
  const parameters = item.parameters.flatMap(({ displayParts }, index) =>
    index === 0 ? displayParts : [...item.separatorDisplayParts, ...displayParts],
  );
  return help([...item.prefixDisplayParts, ...parameters, ...item.suffixDisplayParts], item);
}

function help(
  parts: TypeScript.SymbolDisplayPart[],
  { documentation, tags = [] }: Pick<TypeScript.QuickInfo, "documentation" | "tags">,
): MimeBundle {
  // An earlier cell's name is an import only in our own bookkeeping.
  const signature = ts.displayPartsToString(parts).replace(/^\(alias\) |\n(?:import|export) \S+$/g, "");
  const notes = tags.map(({ name, text }) => `@${name} ${ts.displayPartsToString(text)}`);
  const paragraphs = [ts.displayPartsToString(documentation), ...notes].filter(Boolean);
  return {
    "text/plain": [signature, ...paragraphs].join("\n\n"),
    "text/markdown": [`~~~typescript\n${signature}\n~~~`, ...paragraphs].join("\n\n"),
  };
}

export function isComplete(code: string): "complete" | "incomplete" | "invalid" {
  try {
    transpile(code, true);
    return "complete";
  } catch (error) {
    if (!(error instanceof SyntaxProblems)) throw error;
    const [first] = error.problems;
    const lines = code.trimEnd().split("\n");
    const last = lines.length - 1;
    const atEnd = first.line > last || (first.line === last && first.column >= lines[last].length);
    return atEnd || OPEN_ENDED.has(first.code ?? 0) ? "incomplete" : "invalid";
  }
}
