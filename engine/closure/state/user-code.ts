// What the user's cells and files import, and which of their lines could change a module's state.
// Each is read once, at the first capture or job after it is noted.

import { existsSync, readFileSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { isAbsolute } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { AnyNode, Program } from "acorn";
import { formatSite, siteOf } from "../call-site.js";
import { closureCount } from "../format.js";
import { specifierOf } from "../imports.js";
import { loadedScript, textOf } from "../inspector.js";
import { isKindlingFile, moduleName, packageRoot } from "../modules.js";
import { type Parents, parentsOf, parseScript } from "../syntax.js";
import { BUILT_INS, type Change, ChangeFinder, lastName, type Origins } from "./changes.js";

const require = createRequire(import.meta.url);
const MAX_QUOTED = 70;

/** A cell, or a file of the user's own. */
export interface UserSource {
  readonly file: string;
  /** The line on which its text starts, from 0. */
  readonly firstLine: number;
  /** The name of the module that a specifier has loaded, or would load. */
  resolve(specifier: string, isRequired: boolean): string | undefined;
  /** Its top level has run on the executors too. */
  ranEverywhere: boolean;
}

export interface UserImport {
  readonly source: UserSource;
  readonly specifier: string;
  readonly isRequired: boolean;
  /** It binds no name, so it is there for what it does. */
  readonly isBare: boolean;
  readonly line: string;
  /** How many closures had been made before it ran. */
  readonly time: number;
}

export interface Suspect extends Omit<Change, "node"> {
  readonly source: UserSource;
  /** Such as "cell 2, line 1: `dayjs.extend(utc)`". */
  readonly line: string;
  /** At the top level, directly in a function for `sc.everywhere` or for tasks alone, or in another function. */
  readonly place: "top" | "everywhere" | "task" | "function";
  /** For the place `"everywhere"`: the file and line of that call. */
  readonly call?: string;
  readonly time: number;
}

export const userCode = {
  imports: [] as UserImport[],
  suspects: [] as Suspect[],
  /** The text of each file, without the cells. */
  texts: new Map<string, string>(),
  /** The calls of `sc.everywhere` that have succeeded, as in `Suspect.call`. */
  setupCalls: new Set<string>(),
};

const unread: (() => void)[] = [];
const notedFiles = new Set<string>();
/** All cells share their variables. */
const cellOrigins: Origins = new Map();
let isNotebook = false;
let version = 0;

/** Notes JavaScript that is about to run as part of a cell. */
export function noteCell(source: UserSource, javascript: string): void {
  isNotebook = true;
  const time = closureCount();
  unread.push(() => read(source, javascript, cellOrigins, time));
}

/** Notes a file, with the files that it imports, if it is the user's own. */
export function noteFile(file: string): void {
  if (notedFiles.has(file)) return;
  notedFiles.add(file);
  if (!isAbsolute(file) || packageRoot(file) || isKindlingFile(file) || file.endsWith(".json")) return;
  if (siteOf(file, 0, 0).cell === null) unread.push(() => readFile(file));
}

/** Says that something which depends on the user's code has changed, such as where a specifier leads. */
export function touchUserCode(): void {
  version++;
}

/** Brings `userCode` up to date, and gives a number that differs after any change. */
export function readUserCode(): number {
  if (!isNotebook && process.argv[1]) noteFile(process.argv[1]);
  while (unread.length > 0) unread.shift()?.();
  return version;
}

function readFile(file: string): void {
  if (!existsSync(file)) return;
  const resolved = new Map<string, string | undefined>();
  const resolve = (specifier: string, isRequired: boolean): string | undefined => {
    if (!resolved.has(specifier)) resolved.set(specifier, resolveFrom(file, specifier, isRequired));
    return resolved.get(specifier);
  };
  // TypeScript is read as the loader has compiled it.
  const script = /\.[cm]?tsx?$/.test(file) ? loadedScript(file) : undefined;
  if (!script && !/\.[cm]?js$/.test(file)) return;
  const text = script ? textOf(script) : readFileSync(file, "utf8");
  userCode.texts.set(file, text);
  // A notebook runs a local module from a copy, which names its original.
  const original = /\n\/\/# sourceURL=(file:.*)\n$/.exec(text)?.[1];
  if (original) notedFiles.add(fileURLToPath(original));
  const source = { file, firstLine: 0, resolve, ranEverywhere: false };
  for (const { specifier, isRequired } of read(source, text, new Map(), 0, original && fileURLToPath(original))) {
    const module = resolve(specifier, isRequired);
    if (module?.startsWith("file:")) noteFile(fileURLToPath(module));
  }
}

function resolveFrom(file: string, specifier: string, isRequired: boolean): string | undefined {
  if (isBuiltin(specifier)) return undefined;
  const asImport = (): string => {
    const { moduleResolve }: typeof import("import-meta-resolve") = require("import-meta-resolve");
    return moduleResolve(specifier, pathToFileURL(file), new Set(["node", "import"])).href;
  };
  const asRequire = (): string => createRequire(file).resolve(specifier);
  for (const attempt of isRequired || specifier.startsWith(".") ? [asRequire] : [asImport, asRequire]) {
    try {
      return moduleName(attempt());
    } catch {
      // The program's own import fails, or never runs.
    }
  }
  return undefined;
}

function read(source: UserSource, text: string, origins: Origins, time: number, shownAs = source.file): UserImport[] {
  let program: Program;
  try {
    program = parseScript(text, { locations: true });
  } catch {
    // Such a file cannot have run as it is.
    return [];
  }
  const parents = parentsOf(program);
  const lineOf = (node: AnyNode): string => {
    const site = siteOf(shownAs, source.firstLine + (node.loc?.start.line ?? 0), 0);
    const code = text.slice(node.start, node.end).replace(/\s+/g, " ");
    return `${formatSite(site)}: \`${code.length > MAX_QUOTED ? `${code.slice(0, MAX_QUOTED)}…` : code}\``;
  };

  const imports: UserImport[] = [];
  const changes = new ChangeFinder(parents, origins).find();
  for (const node of parents.keys()) {
    const specifier = specifierOf(node);
    if (specifier === null || isBuiltin(specifier)) continue;
    const isBare = bindsNothing(node, parents);
    imports.push({ source, specifier, isRequired: node.type === "CallExpression", isBare, line: lineOf(node), time });
    const specifiers = new Set([specifier, BUILT_INS]);
    if (isBare) changes.push({ node, variables: [], specifiers, names: ["locale"], odds: "possible" });
  }
  userCode.imports.push(...imports);
  for (const { node, ...change } of changes) {
    userCode.suspects.push({ ...change, source, line: lineOf(node), ...placeOf(node, parents, source), time });
  }
  if (
    imports.length > 0 ||
    changes.some(({ specifiers, variables }) => specifiers.size > 0 || variables.some(isGlobalObject))
  )
    version++;
  return imports;
}

export function isGlobalObject(name: string): boolean {
  return name === "globalThis" || name === "global";
}

function bindsNothing(node: AnyNode, parents: Parents): boolean {
  if (node.type === "ImportDeclaration") return node.specifiers.length === 0;
  const parent = parents.get(node);
  return (parent?.type === "AwaitExpression" ? parents.get(parent) : parent)?.type === "ExpressionStatement";
}

function placeOf(node: AnyNode, parents: Parents, { file, firstLine }: UserSource): Pick<Suspect, "place" | "call"> {
  for (let outer = parents.get(node); outer; outer = parents.get(outer)) {
    if (!outer.type.includes("Function")) continue;
    const call = parents.get(outer);
    const callee = call?.type === "CallExpression" ? call.callee : undefined;
    const method = callee ? lastName(callee) : "";
    if (method === "everywhere")
      return { place: "everywhere", call: `${file}:${firstLine + (callee?.loc?.end.line ?? 0)}` };
    return { place: /^(foreach|mapPartitions)/.test(method) ? "task" : "function" };
  }
  return { place: "top" };
}
