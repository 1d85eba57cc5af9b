import type { Leeway } from "../answer.js";

/** What the generator cannot learn from a function's signatures. Most functions need none. */
export interface Hint extends Leeway {
  /** SQL for the argument at each index, such as patterns or JSON. It is passed as a constant or in a column. */
  readonly args?: Readonly<Record<number, readonly string[]>>;
  /**
   * Whole calls, made besides those from the signatures. `{int}`, `{array<string>}` or `{numeric}` is a value of that
   * type or family (`{column int}` is never a constant), `{0}` or `{const 0}` is one of `args[0]`, `{type}` is the name of a type, and `i` numbers the rows.
   */
  readonly calls?: readonly string[];
  /** Makes only `calls`, for a function with lambdas, syntax of its own, or arguments that must fit each other. */
  readonly onlyCalls?: boolean;
  /** Leaves out huge numbers, NaN and the infinities. */
  readonly tame?: boolean;
}

/** By the first name of a function. Several names may share a key, with spaces between them. */
export type Hints = Readonly<Record<string, Hint>>;
