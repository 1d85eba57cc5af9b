/** A value with the code and variables that it needs, copied on the driver. Plain data. */
export interface Closure {
  /** Unique in the driver's process. */
  readonly id: number;
  readonly bytes: Uint8Array;
  /** Equal for closures that run the same code, whatever values they captured. */
  readonly codeKey: string;
  /** Absolute paths of the modules that a worker imports to restore it, other than Node's and the engine's. */
  readonly modules: readonly string[];
  /** For the closure of some classes: a digest of it, which ends the keys that records name those classes by. */
  readonly edition?: string;
}

/** A closure as the driver holds it. Holding it keeps the shared variables that it uses alive. */
export interface Captured {
  readonly closure: Closure;
  /** Throws if one of the broadcasts was destroyed. Otherwise gives the values that the closure reads from them. */
  broadcasts(): Closure[];
  /** The classes whose instances it may put in records. Any task that meets such a record needs them. */
  readonly classes: readonly Closure[];
  /** The variable that takes the most bytes. */
  readonly largest: { readonly path: string; readonly bytes: number } | null;
  /** In a notebook: the cells' variables that it copied, and those of the blocks around a function. */
  readonly variables?: readonly CapturedVariable[];
  readonly locals?: CapturedLocals;
}

/** A variable of a notebook, or the part of one that was copied. */
export interface CapturedVariable {
  /** Such as `["settings", "rate"]`. */
  readonly keys: readonly string[];
  /** What `signatureOf` gave for its value. */
  readonly signature: string;
}

export interface CapturedLocals {
  /** The function that sees them. */
  readonly fn: WeakRef<object>;
  readonly signatures: ReadonlyMap<string, string>;
}

/** A place in the user's code. */
export interface CallSite {
  /** The cell's execution count, or null outside a notebook. */
  readonly cell: number | null;
  readonly file: string;
  readonly line: number;
  readonly column: number;
}
