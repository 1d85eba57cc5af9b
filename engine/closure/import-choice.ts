// Decides, for a value that an executor could import, whether a copy would be closer to what the driver has.

import { types } from "node:util";
import { Uncopyable } from "../values/value-path.js";
import type { Export } from "./built-ins.js";
import { siteOf } from "./call-site.js";
import { makerOf } from "./classes.js";
import { type Code, codeOf, examine } from "./code.js";
import { CELL_SCOPE } from "./format.js";
import { isEngineModule, isPackageFile } from "./modules.js";
import { isDriversAlone, isLocalModule, suspectsOf } from "./state/subjects.js";
import { accessesOf } from "./state/variable-access.js";
import { changesTo, declaredValues } from "./world/declared.js";

/** A value that was declared everywhere, and that the driver has changed since. */
export interface Outdated {
  readonly name: string;
  readonly lines: readonly string[];
}

/**
 * `"copy"` sends the functions and objects of the user's own modules as those of a cell are sent, with their variables
 * as they are now. `"import"` has executors import them, and check that they are the same. A set-up imports all that it
 * can, since it is there to change it.
 */
export type LocalModules = "copy" | "import" | "setup";

export class ImportChoice {
  /** The local modules that something was copied from. */
  readonly copiedFrom = new Set<string>();
  /** The values that were named in place of a copy. */
  readonly named = new Set<object>();
  private readonly changes = new Map<object, string[] | null>();

  constructor(private readonly localModules: LocalModules) {}

  /** Whether executors get `value` from where it is exported. */
  imports(value: object, { module, path }: Export): boolean {
    if (this.outdated(value)) return false;
    if (this.localModules === "copy" && path.length > 0 && isLocalModule(module) && isCopyable(value)) {
      this.copiedFrom.add(module);
      return false;
    }
    this.named.add(value);
    return true;
  }

  outdated(value: object): Outdated | null {
    const declared = declaredValues.get(value);
    if (!declared || this.localModules === "setup") return null;
    if (!this.changes.has(value)) this.changes.set(value, changesTo(value));
    const lines = this.changes.get(value);
    return lines ? { name: declared.name, lines } : null;
  }

  /** Throws if a copy of the function would not do what the function does here. */
  checkCopy(fn: object, code: Code): void {
    if (declaredValues.size > 0 && this.localModules !== "setup") this.refuseChangeToDeclared(fn, code);
    this.refuseCopyFromModule(fn, code);
  }

  /** An executor keeps declared data between tasks, so later answers would depend on the executor. */
  private refuseChangeToDeclared(fn: object, { bindings }: Code): void {
    for (const { variable, member, writes } of accessesOf(fn)) {
      const bound = writes ? bindings.find((binding) => binding.variable.name === variable)?.value : undefined;
      const value = bound && variable === CELL_SCOPE ? Reflect.get(bound, member ?? "") : bound;
      const declared = declaredValues.get(value);
      if (!declared || makerOf(value) !== null || this.outdated(value)) continue;
      throw new Uncopyable(
        fn,
        `changes ${declared.name}, which each executor keeps between tasks. Use an accumulator, or a variable of an ` +
          "ordinary cell. For a cache on each executor, change it in a function that is declared everywhere too",
      );
    }
  }

  /** A function of a local module may need the module itself, which is then imported after all. */
  private refuseCopyFromModule(fn: object, { unit }: Code): void {
    const { file, expression } = unit;
    if (this.copiedFrom.size === 0 || isPackageFile(file) || isEngineModule(file)) return;
    if (siteOf(file, 0, 0).cell !== null) return;
    if (/\b(import|require|__dirname)\b/.test(expression) || accessesOf(fn).some(({ writes }) => writes)) {
      throw new Uncopyable(fn, "needs its module");
    }
  }

  /** Whether the driver alone may have changed a module that was copied from. */
  get copiedChanges(): boolean {
    return [...this.copiedFrom].some((module) => suspectsOf(module).some(isDriversAlone));
  }
}

/** A class is always imported, so that all records agree on it. */
function isCopyable(value: object): boolean {
  if (types.isProxy(value) || types.isModuleNamespaceObject(value) || makerOf(value) !== null) return false;
  if (typeof value !== "function") return true;
  try {
    return !codeOf(value, examine(value)).isClass;
  } catch (error) {
    if (error instanceof Uncopyable) return false;
    throw error;
  }
}
