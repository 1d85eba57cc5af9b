// The driver's half of keeping modules alike. It says what state a task must find, and `guard.ts` holds the task to it.
// A package that no line of the user's could have changed is never looked at.

import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { Recent } from "../../values/recent.js";
import type { Export } from "../built-ins.js";
import { exportedValue, follow } from "../exports.js";
import { GLOBALS, moduleLabel, packageName } from "../modules.js";
import { BUILT_INS } from "./changes.js";
import { isPatch, Reading, type ReadingRules, type State } from "./reading.js";
import {
  entriesOf,
  isDriversAlone,
  isLocalModule,
  linesToBlame,
  subjectsUnder,
  suspectsOf,
  unrepeated,
} from "./subjects.js";
import type { Suspect } from "./user-code.js";

/** Plain data. */
export interface StateCheck {
  readonly subject: string;
  /** The subject as the user knows it. */
  readonly label: string;
  readonly roots: readonly Export[];
  readonly rules: ReadingRules;
  /** The driver's. Null if only code that ran everywhere could have changed it: tasks must then just leave it so. */
  readonly state: State | null;
  readonly lines: readonly string[];
  /** The latest import that may have added to it. */
  readonly lastImport?: LateChange;
}

/** A change that executors have too, and that a closure made before it does not expect. */
export interface LateChange {
  /** The number of closures that were made before it. */
  readonly time: number;
  readonly line: string;
}

const BUILT_IN_TYPES = "Object Function Array String Number BigInt Boolean Date RegExp Map Set Promise".split(" ");
const BUILT_IN_PATHS = [["Math"], ["JSON"], ...BUILT_IN_TYPES.flatMap((name) => [[name], [name, "prototype"]])];
/** JavaScript calls these without the code naming them. */
const IMPLICIT_KEY = /^(toString|valueOf|toJSON|Symbol\(.*)$/;

const readings = new Recent<string, { latest: Reading }>(64);

/** What this process holds now. The modules must be loaded. */
export function readNow({ roots, rules }: Pick<StateCheck, "roots" | "rules">): Reading {
  const values = roots.map(exportedValue);
  let isNew = false;
  const known = readings.obtain(JSON.stringify([roots, rules]), () => {
    isNew = true;
    return { latest: new Reading(values, rules) };
  });
  if (!isNew) known.latest = known.latest.refreshed(values);
  return known.latest;
}

function newCheck(
  subject: string,
  label: string,
  roots: readonly Export[],
  kind: ReadingRules["kind"],
  suspects: readonly Suspect[],
  compare = suspects.some(isDriversAlone),
): StateCheck {
  const setters = [...new Set(suspects.flatMap(({ names }) => names))].sort();
  const open = [...unrepeated(suspects), ...suspects.filter(({ place }) => place === "task")];
  const rules = { kind, setters, ignoresAdditions: kind === "package" && !open.some(({ odds }) => odds === "sure") };
  const state = compare ? readNow({ roots, rules }).state : null;
  return { subject, label, roots, rules, state, lines: linesToBlame(suspects) };
}

export function packageChecks(subjects: Iterable<string>): StateCheck[] {
  return [...subjects].flatMap((root) => {
    const name = root.startsWith("file:") ? null : packageName(root);
    const suspects = name ? suspectsOf(root) : [];
    if (!name || suspects.length === 0) return [];
    const entries = entriesOf(root);
    const roots = entries.map(({ module }) => ({ module, path: [] }));
    const bare = entries.findLast(({ isBare }) => isBare);
    const lastImport = bare && { time: bare.time, line: bare.line };
    return { ...newCheck(root, name, roots, "package", suspects), lastImport };
  });
}

/** For what a closure imports from the user's own modules. The file itself may have changed, so all are compared. */
export function localChecks(exports: readonly Export[]): StateCheck[] {
  const modules = new Set(exports.map(({ module }) => module).filter(isLocalModule));
  return [...modules].map((module) => {
    const roots = exports.filter((each) => each.module === module);
    const suspects = subjectsUnder(module).filter(isLocalModule).flatMap(suspectsOf);
    const label = moduleLabel(fileURLToPath(module));
    return newCheck(module, `The module ${label}`, roots, "own", suspects, true);
  });
}

/** For the patches to built-ins that some code could meet. `code` is its text, and `modules` are what it imports. */
export function builtInChecks(code: string, modules: readonly string[]): StateCheck[] {
  const suspects = suspectsOf(BUILT_INS);
  if (suspects.length === 0) return [];
  const files = modules.filter((module) => module.startsWith("file:"));
  const texts = [code, ...files.filter(isLocalModule).map((module) => readFileSync(fileURLToPath(module), "utf8"))];
  const matters = (key: string, { enumerable }: PropertyDescriptor): boolean =>
    IMPLICIT_KEY.test(key) || texts.some((text) => text.includes(key)) || (files.length > 0 && !enumerable);
  const all = BUILT_IN_PATHS.map((path) => ({ module: GLOBALS, path }));
  const patched = all.filter(({ path }) => {
    const owner = follow(globalThis, path) as object;
    return Reflect.ownKeys(owner).some((key) => {
      const descriptor = Object.getOwnPropertyDescriptor(owner, key) as PropertyDescriptor;
      return isPatch(owner, key, descriptor) && matters(String(key), descriptor);
    });
  });
  const mayPatch = suspects.some(({ place }) => place !== "top") && /prototype|Math\.\w+ ?=[^=]/.test(code);
  const label = patched.map(({ path }) => path.join(".")).join(" or ");
  return [
    ...(patched.length > 0 ? [newCheck(BUILT_INS, label, patched, "built-ins", suspects)] : []),
    ...(mayPatch ? [newCheck(BUILT_INS, "A built-in", all, "built-ins", suspects, false)] : []),
  ];
}
