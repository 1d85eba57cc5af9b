// Between the steps of a stage a record may hold what cannot be copied, such as a URL. Such a part is handed on as it
// is, which is right unless several records share it and it changes.

import { classFinder } from "./class-finder.js";
import { heldValues, isCopyable } from "./own-state.js";
import { classOf } from "./value-layout.js";
import { pathTo } from "./value-path.js";

export function isPackageInstance(object: object): boolean {
  const prototype = Object.getPrototypeOf(object);
  const type = prototype && classOf(prototype);
  return Boolean(type) && classFinder.packageOf(type) !== null;
}

/** What shows of a part's state, or null if nothing does. */
function stateOf(part: object): unknown[] | null {
  if (isCopyable(part)) return heldValues(part);
  const isBuiltIn = Symbol.toStringTag in part;
  return isBuiltIn ? [String(part)] : null;
}

export class UncopiedParts {
  readonly #firstStates = new WeakMap<object, unknown[] | null>();

  /** Throws if `part` was in an earlier record, and may have changed since. */
  check(part: object, record: object): void {
    // A package's instances share its machinery, such as a locale that fills caches of its own.
    if (isPackageInstance(part)) return;
    const state = stateOf(part);
    const first = this.#firstStates.get(part);
    if (first === undefined) this.#firstStates.set(part, state);
    else if (!first || first.length !== state?.length || !first.every((item, i) => Object.is(item, state[i]))) {
      throw new TypeError(
        `Several records share ${pathTo(part, [["record", record]])}, which cannot be copied, and it may have changed. ` +
          "Make a new one for each record, or keep it out of the records.",
      );
    }
  }
}
