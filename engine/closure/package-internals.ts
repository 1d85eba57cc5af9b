// Names what a package does not export, such as the class of luxon's locales, which its instances still refer to.
// The name is a path from one of the file's exports, through a variable that the export can see.

import { dataMembers, type Export } from "./built-ins.js";
import { discoverFile, exportOf, exportsOf, variableStep } from "./exports.js";
import { surroundingsOf } from "./inspector.js";
import { isPackageFile, moduleName } from "./modules.js";

/** How far below a variable a function is looked for, as in `locales.en._config.ordinal`. */
const MAX_DEPTH = 4;
/** A larger object is data, and not worth the search. */
const MAX_MEMBERS = 2000;

/** The paths of the functions in each file that has been searched. */
const searched = new Map<string, WeakMap<object, readonly string[]>>();

/** Null for a function that a package made for the user, such as a d3 scale, and for any outside a package. */
export function findInPackage(fn: object): Export | null {
  const file = fileOf(fn);
  if (file === undefined || !isPackageFile(file)) return null;
  discoverFile(file);
  const module = moduleName(file);
  if (!searched.has(module)) searched.set(module, search(module, file));
  const path = searched.get(module)?.get(fn);
  return exportOf(fn) ?? (path ? { module, path } : null);
}

function fileOf(fn: object): string | undefined {
  return surroundingsOf(fn).location?.script.file;
}

function search(module: string, file: string): WeakMap<object, readonly string[]> {
  const queue = exportsOf(module).map(({ path, value }) => ({ path, value, depth: 0 }));
  const anchor = queue.find(({ value }) => typeof value === "function" && fileOf(value) === file);
  for (const scope of anchor ? surroundingsOf(anchor.value as object).scopes : []) {
    for (const [name, value] of dataMembers(scope)) {
      queue.push({ path: [...(anchor?.path ?? []), variableStep(name)], value, depth: 0 });
    }
  }

  const paths = new WeakMap<object, readonly string[]>();
  for (const { path, value, depth } of queue) {
    if (Object(value) !== value || value === globalThis || paths.has(value as object)) continue;
    paths.set(value as object, path);
    const members = depth < MAX_DEPTH && !ArrayBuffer.isView(value) ? dataMembers(value as object) : [];
    if (members.length > MAX_MEMBERS) continue;
    for (const [key, member] of members) {
      if (Object(member) === member && !key.includes(".")) {
        queue.push({ path: [...path, key], value: member, depth: depth + 1 });
      }
    }
  }
  return paths;
}
