// Decides from an object's prototype chain whether its state can be copied, and how.

import { classFinder, isNative } from "./class-finder.js";
import { Uncopyable } from "./value-path.js";
import { BINARY_TYPES, ERROR_TYPES } from "./value-tags.js";

export type Class = abstract new (...args: never[]) => unknown;

export interface Layout {
  /** The name of the built-in type that holds the object's state. */
  readonly base: string;
  /** False if the object's prototype is that type's own. */
  readonly derived: boolean;
}

/** An object with a string under this key stays on the driver, and the string says why. */
const DRIVER_ONLY = Symbol.for("kindling.driverOnly");

const BASES = new Set<string>(["Object", "Array", "Map", "Set", "Date", "RegExp", ...ERROR_TYPES, ...BINARY_TYPES]);
const layouts = new WeakMap<object, Layout>();

export function driverOnlyReason(value: object): string | null {
  const reason = DRIVER_ONLY in value ? value[DRIVER_ONLY] : null;
  return typeof reason === "string" ? reason : null;
}

export function refuseDriverOnly(value: object): void {
  const reason = driverOnlyReason(value);
  if (reason !== null) throw new Uncopyable(value, `exists only on the driver. ${reason}`);
}

/** The class whose `prototype` this is. */
export function classOf(prototype: object): Class | null {
  const owner = Object.getOwnPropertyDescriptor(prototype, "constructor")?.value;
  return typeof owner === "function" && owner.prototype === prototype ? owner : classFinder.ownerOf(prototype);
}

/** Throws if `object` has state that a copy would lose. The answer holds for all objects with its prototype. */
export function layoutOf(object: object, prototype: object): Layout {
  let layout = layouts.get(prototype);
  if (!layout) {
    layout = examine(object, prototype);
    layouts.set(prototype, layout);
  }
  return layout;
}

function examine(object: object, prototype: object): Layout {
  refuseDriverOnly(object);
  const name = classOf(prototype)?.name || Object.prototype.toString.call(object).slice(8, -1);
  const refuse = (detail: string): Uncopyable =>
    new Uncopyable(object, `is ${/^[AEIO]/.test(name) ? "an" : "a"} ${name}, ${detail}`);

  let base = "Object";
  let mayHide = false;
  let link: object | null = prototype;
  for (; link !== null; link = Object.getPrototypeOf(link)) {
    const owner = classOf(link);
    if (owner && BASES.has(owner.name) && (isNative(owner) || link === Buffer.prototype)) {
      base = owner.name;
      break;
    }
    if (owner ? isNative(owner) || classFinder.isBuiltIn(owner) : Object.hasOwn(link, Symbol.toStringTag)) {
      throw refuse(
        "which cannot be copied. Declare it in a %%everywhere cell or create it inside the task, and keep it out of records",
      );
    }
    mayHide ||= owner !== null && Function.prototype.toString.call(owner).includes("#");
  }

  const hidden = mayHide ? classFinder.privateMembers(object) : [];
  if (hidden.length > 0) {
    const maker = classFinder.packageOf(classOf(prototype) ?? Object);
    if (maker) throw refuse(`whose state ${maker} keeps private. Put its plain data in the record`);
    throw refuse(`whose private ${hidden.join(", ")} cannot be copied. Use TypeScript's \`private\` in place of #`);
  }
  // Node's own errors have a hidden class, whose `constructor` getter passes it off as the standard one.
  const disguised = object instanceof Error && Object.getOwnPropertyDescriptor(prototype, "constructor")?.get;
  const derived = link !== prototype && !disguised;
  if (derived && (BINARY_TYPES as readonly string[]).includes(base)) {
    throw refuse(`and a subclass of ${base} cannot be copied`);
  }
  return { base, derived };
}
