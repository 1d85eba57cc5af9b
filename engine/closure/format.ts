// The bytes of a closure: a header in JSON, then a value in the record format with these further tags.
// They never outlive the driver, so they may change freely.

import { hash } from "node:crypto";
import type { Effects } from "./effects.js";
import type { AdditionsCode } from "./optimise/additions.js";
import type { StateCheck } from "./state/checks.js";
import type { Environment } from "./world/environment.js";

export const ClosureTag = {
  /** A function or class. Its variables and properties follow the root value, since they may lead back to it. */
  function: 64,
  /** Stands in for an object of which only some members are used. */
  view: 65,
  export: 66,
  /** An object that belongs to the closure of a class. */
  borrowed: 67,
  prototypeOf: 68,
  symbol: 69,
  broadcast: 70,
  accumulator: 71,
  require: 72,
  driverOnly: 73,
} as const;

/** A broadcast gives its value under this key, and throws once it is destroyed. */
export const BROADCAST_VALUE = Symbol("broadcast value");

/** The object whose members are the top-level names of all cells. */
export const CELL_SCOPE = "$cell";

/** The remedy for what cannot be sent, as messages name it. */
export const EVERYWHERE = "a %%everywhere cell (in a script, sc.everywhere)";

/** The name under which a class's code finds the class that it extends. */
export const SUPERCLASS = "$superclass";

/** The code of one function or class. */
export interface Unit {
  readonly kind: "function" | "method" | "class";
  readonly expression: string;
  readonly strict: boolean;
  readonly effects: Effects;
  /** The variables that it takes from outside. */
  readonly names: readonly string[];
  readonly standIns: readonly string[];
  readonly additions?: AdditionsCode;
  readonly file: string;
  /** Counted from 0. */
  readonly line: number;
}

/** Equal for equal code. */
export function codeKeyOf(units: readonly Unit[]): string {
  return hash("sha1", JSON.stringify(units), "base64url");
}

let closures = 0;

export function nextClosureId(): number {
  return closures++;
}

/** A closure with a lower id was made before now. */
export function closureCount(): number {
  return closures;
}

/** What a closure needs of the process that it runs in. */
export interface Needs {
  /** The packages, local modules and set-ups whose state it may depend on. */
  readonly subjects: readonly string[];
  readonly checks: readonly StateCheck[];
  readonly environment?: Environment;
  /** Differs after each set-up, so that an unchanged class then gets a new closure. */
  readonly version?: number;
}

/** What must be ready before the value is read. */
export interface Header {
  readonly units: readonly Unit[];
  readonly modules: readonly string[];
  /** The closures that it borrows from. */
  readonly classes: readonly number[];
  readonly broadcasts: readonly number[];
  /** In the closure of some classes, whose value is the list of them, their keys. */
  readonly classKeys: readonly string[];
  readonly needs: Needs;
  /** It has no value, and is there to import a module. */
  readonly onlyImports?: true;
}

export function joinClosure(header: Header, body: Uint8Array): Uint8Array {
  const head = JSON.stringify(header);
  const end = 4 + Buffer.byteLength(head);
  const bytes = Buffer.allocUnsafeSlow(end + body.length);
  bytes.writeUInt32LE(end);
  bytes.write(head, 4);
  bytes.set(body, end);
  return bytes;
}

export function splitClosure({ buffer, byteOffset, length }: Uint8Array): { header: Header; body: Uint8Array } {
  const bytes = Buffer.from(buffer, byteOffset, length);
  const end = bytes.readUInt32LE();
  return { header: JSON.parse(bytes.toString("utf8", 4, end)), body: bytes.subarray(end) };
}

/** A variable as the user wrote it. The cell compiler adds `$cell`, and turns an arrow's `this` into `$this`. */
export function displayName(name: string): string {
  return name === CELL_SCOPE ? "" : name === "$this" ? "this" : name;
}
