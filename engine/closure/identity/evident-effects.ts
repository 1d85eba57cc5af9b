// The effects that a closure's own text shows, which are known before any task runs. Tasks are watched for the rest.

import type { AnyNode } from "acorn";
import { Recent } from "../../values/recent.js";
import type { Export } from "../built-ins.js";
import { siteOf } from "../call-site.js";
import type { Unit } from "../format.js";
import { GLOBALS, isEngineModule, isKindlingFile, isNodeModule, isPackageFile } from "../modules.js";
import { parseLoosely } from "../source.js";
import { analyzeScopes, isTarget, type Parents, parentsOf, standardGlobals } from "../syntax.js";
import type { Obstacle } from "./digest.js";
import { Reason } from "./reasons.js";

/** By the path from the global object. */
const GLOBAL_EFFECTS: readonly (readonly [RegExp, string])[] = [
  [/^(Date\.now|performance|process\.(hrtime|uptime))\b/, Reason.clock],
  [/^(Math\.random|crypto(?!\.subtle\.digest))\b/, Reason.random],
  [/^(console|process\.(stdout|stderr|emitWarning))\b/, Reason.log],
  [/^process\.env\b/, Reason.environment],
  [/^(process(?!\.nextTick)|navigator|WeakRef|FinalizationRegistry)\b/, Reason.process],
  [/^(fetch|WebSocket|EventSource|BroadcastChannel)\b/, Reason.network],
  [/^(globalThis|global|localStorage|sessionStorage)\b|^$/, Reason.globals],
  [/^Function$/, Reason.loads],
];

/** Tasks are watched for what these do. The use of any other module of Node's is taken for an effect. */
const WATCHED_MODULES =
  /^node:(assert|buffer|child_process|crypto|events|fs|path|punycode|querystring|stream|string_decoder|timers|url|util|zlib)\b/;
const NETWORK_MODULES = /^node:(dgram|dns|http|https|http2|net|tls)\b/;

/** Tasks are watched for these too. A class goes with all its methods, of which tasks may call few. */
const LEFT_TO_TASKS = /^(Date|Math|console)$/;

interface Finding {
  readonly reason: string;
  /** Counted from the first line of the unit. */
  readonly lineOffset: number;
}

const findings = new Recent<string, Finding | null>(2000);

export const isUsersUnit = ({ file }: Unit): boolean =>
  !isEngineModule(file) && !isPackageFile(file) && !isKindlingFile(file);

export function evidentEffect(unit: Unit): Obstacle | undefined {
  if (!isUsersUnit(unit)) return undefined;
  const found = findings.obtain(`${unit.names}\n${unit.expression}`, () => findEffect(unit));
  return found ? { reason: found.reason, site: siteOf(unit.file, unit.line + 1 + found.lineOffset, 0) } : undefined;
}

/** The effect of a function or object of JavaScript's or Node's that a closure holds. */
export function effectOfExport({ module, path }: Export): string | undefined {
  if (module === GLOBALS) return effectOfGlobal(path.join("."));
  if (!isNodeModule(module)) return undefined;
  if (module.startsWith("node:fs")) return Reason.files;
  if (module === "node:child_process") return Reason.program;
  if (module === "node:crypto" && /random|generate/i.test(path.join())) return Reason.random;
  if (WATCHED_MODULES.test(module)) return undefined;
  return NETWORK_MODULES.test(module) ? Reason.network : `uses ${module}`;
}

function effectOfGlobal(path: string): string | undefined {
  return GLOBAL_EFFECTS.find(([paths]) => paths.test(path))?.[1];
}

function findEffect({ kind, expression, names }: Unit): Finding | null {
  const program = parseLoosely(expression);
  const parents = parentsOf(program);
  const globals = (analyzeScopes(program).globalScope?.through ?? [])
    .map(({ identifier }) => identifier as AnyNode & { name: string })
    .filter(({ name }) => !names.includes(name) && !name.startsWith("$"));
  const isLeftToTasks = (node: AnyNode & { name: string }): boolean =>
    kind === "class" && LEFT_TO_TASKS.test(node.name) && !isTarget(parents.get(node) as AnyNode, parents);
  const imports = [...parents.keys()].filter(isImport);
  const effects = [
    ...globals.map((node) => ({ node, reason: isLeftToTasks(node) ? undefined : effectAt(node, parents) })),
    ...imports.map((node) => ({ node, reason: Reason.loads })),
  ];
  const { node, reason } = effects.find((effect) => effect.reason) ?? {};
  return node && reason ? { reason, lineOffset: expression.slice(0, node.start).split("\n").length - 1 } : null;
}

/** The cell compiler turns `import()` into a call of `$import`. */
const isImport = (node: AnyNode): boolean =>
  node.type === "ImportExpression" || (node.type === "Identifier" && node.name === "$import");

/** What is done with the global that `identifier` names. */
function effectAt(identifier: AnyNode & { name: string }, parents: Parents): string | undefined {
  if (!standardGlobals().has(identifier.name)) return Reason.globals;
  const path = [identifier.name];
  let node: AnyNode = identifier;
  let parent = parents.get(node);
  while (parent?.type === "MemberExpression" && parent.object === node) {
    path.push(!parent.computed && parent.property.type === "Identifier" ? parent.property.name : "?");
    node = parent;
    parent = parents.get(node);
  }
  const isCalled = parent?.type === "CallExpression" && parent.callee === node;
  const isMadeEmpty = parent?.type === "NewExpression" && parent.callee === node && parent.arguments.length === 0;
  if (path.join() === "Date" && (isCalled || isMadeEmpty)) return Reason.clock;
  return effectOfGlobal(path.join(".")) ?? (isTarget(node, parents) ? Reason.globals : undefined);
}
