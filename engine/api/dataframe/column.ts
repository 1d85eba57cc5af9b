import { inspect } from "node:util";
import type { Call, Expression, SortKey } from "../../sql/tree/index.js";
import type { SqlSettings } from "../../sql/types/index.js";
import { internals } from "./lazy.js";
import type { ColumnOrName, LiteralValue } from "./types.js";
import type { WindowSpec } from "./window.js";

/**
 * Text such as a timestamp is read in the session's time zone, so an expression is built when a DataFrame takes it.
 * @internal
 */
export type Build = (settings: SqlSettings) => Expression;

type Operand = Column | LiteralValue;
type Order = Omit<SortKey, "expression">;
type Modifiers = Pick<Call, "distinct" | "ignoreNulls">;

const DRIVER_ONLY = Symbol.for("kindling.driverOnly");

/**
 * An expression over the columns of a DataFrame, made by `F` or `df.col`. Its methods take columns or plain values; a
 * string is a value, so name another column with `F.col`.
 * @example F.col("distance").multiply(1.609).gt(1000).alias("long")
 */
export class Column {
  /** @internal */
  constructor(
    /** @internal */
    readonly build: Build,
    /** @internal */
    readonly order?: Order,
    /** The conditions and values of a `when` that has no `otherwise` yet. @internal */
    readonly branches?: readonly Column[],
  ) {}

  /** Names the column. A generator such as `posexplode` takes a name for each of its columns. */
  alias(...names: string[]): Column {
    return new Column((settings) => ({ kind: "alias", child: this.build(settings), names: names.flat().map(String) }));
  }

  /** Another name for `alias`. */
  as(...names: string[]): Column {
    return this.alias(...names);
  }

  /** Converts to a type such as `"int"` or `"decimal(10,2)"`. A value that does not convert is an error. */
  cast(type: string): Column {
    return this.#cast(type, false);
  }

  /** Like `cast`, but a value that does not convert becomes NULL. */
  try_cast(type: string): Column {
    return this.#cast(type, true);
  }

  /** `this + other` */
  plus(other: Operand): Column {
    return callOf("+", this, other);
  }

  /** `this - other` */
  minus(other: Operand): Column {
    return callOf("-", this, other);
  }

  /** `this * other` */
  multiply(other: Operand): Column {
    return callOf("*", this, other);
  }

  /** `this / other`, with a fraction. Division by zero is an error. */
  divide(other: Operand): Column {
    return callOf("/", this, other);
  }

  /** `this % other` */
  mod(other: Operand): Column {
    return callOf("%", this, other);
  }

  /** `this = other`, which is NULL if either is. */
  equalTo(other: Operand): Column {
    return callOf("=", this, other);
  }

  /** `this != other`, which is NULL if either is. */
  notEqual(other: Operand): Column {
    return callOf("not", this.equalTo(other));
  }

  /** `this <=> other`: equality by which NULL equals NULL. */
  eqNullSafe(other: Operand): Column {
    return callOf("<=>", this, other);
  }

  /** `this > other` */
  gt(other: Operand): Column {
    return callOf(">", this, other);
  }

  /** `this >= other` */
  geq(other: Operand): Column {
    return callOf(">=", this, other);
  }

  /** `this < other` */
  lt(other: Operand): Column {
    return callOf("<", this, other);
  }

  /** `this <= other` */
  leq(other: Operand): Column {
    return callOf("<=", this, other);
  }

  /** Whether it lies between the two, both included. */
  between(lower: Operand, upper: Operand): Column {
    return this.geq(lower).and(this.leq(upper));
  }

  /** `this AND other`. `F.not` negates. */
  and(other: Column | boolean): Column {
    return callOf("and", this, other);
  }

  /** `this OR other` */
  or(other: Column | boolean): Column {
    return callOf("or", this, other);
  }

  /** Whether it equals one of the values, which may be given one by one or in an array. */
  isin(...values: Operand[]): Column {
    const all = values.length === 1 && Array.isArray(values[0]) ? values[0] : values;
    return all.length === 0 ? operandOf(false) : callWith("in", [this, ...all]);
  }

  /** `isin`, for the values of any collection. */
  isInCollection(values: Iterable<LiteralValue>): Column {
    return this.isin([...values]);
  }

  /** Whether it is NULL. */
  isNull(): Column {
    return callOf("isnull", this);
  }

  /** Whether it is not NULL. */
  isNotNull(): Column {
    return callOf("isnotnull", this);
  }

  /** Whether it is NaN. */
  isNaN(): Column {
    return callOf("isnan", this);
  }

  /** SQL's LIKE, in which `%` is any text and `_` any character. */
  like(pattern: string): Column {
    return callOf("like", this, pattern);
  }

  /** `like`, in any case. */
  ilike(pattern: string): Column {
    return callOf("ilike", this, pattern);
  }

  /** Whether a regular expression, in Java's syntax, matches somewhere in it. */
  rlike(pattern: string): Column {
    return callOf("rlike", this, pattern);
  }

  /** Whether the text holds `other`. */
  contains(other: Operand): Column {
    return callOf("contains", this, other);
  }

  /** Whether the text starts with `other`. */
  startsWith(other: Operand): Column {
    return callOf("startswith", this, other);
  }

  /** Whether the text ends with `other`. */
  endsWith(other: Operand): Column {
    return callOf("endswith", this, other);
  }

  /** `length` characters from `start`, which counts from 1. */
  substr(start: Column | number, length: Column | number): Column {
    return callOf("substring", this, start, length);
  }

  /** `this & other` */
  bitwiseAND(other: Operand): Column {
    return callOf("&", this, other);
  }

  /** `this | other` */
  bitwiseOR(other: Operand): Column {
    return callOf("|", this, other);
  }

  /** `this ^ other` */
  bitwiseXOR(other: Operand): Column {
    return callOf("^", this, other);
  }

  /** An element of an array, counted from 0, or the value of a key in a map. */
  getItem(key: Operand): Column {
    return callOf("[]", this, key);
  }

  /** A field of a struct. */
  getField(name: string): Column {
    return callOf(".", this, name);
  }

  /** Adds a case to `F.when`. */
  when(condition: Column | string, value: Operand): Column {
    return caseOf([...this.#openBranches("when"), conditionOf(condition), operandOf(value)]);
  }

  /** The value of `F.when` if no case applies, in place of NULL. */
  otherwise(value: Operand): Column {
    return callOf("case", ...this.#openBranches("otherwise"), value);
  }

  /** Computes an aggregate or a window function for each row, over a window or else over all rows. */
  over(window?: WindowSpec): Column {
    return new Column((settings) => ({
      kind: "window",
      call: this.build(settings),
      window: window?.build(settings) ?? { partitionBy: [], orderBy: [] },
    }));
  }

  /** For sorting: smallest first, after NULL. */
  asc(): Column {
    return this.asc_nulls_first();
  }

  /** For sorting: largest first, and NULL last. */
  desc(): Column {
    return this.desc_nulls_last();
  }

  /** For sorting: NULL, and then the smallest. */
  asc_nulls_first(): Column {
    return this.#ordered({ descending: false, nullsFirst: true });
  }

  /** For sorting: smallest first, and NULL last. */
  asc_nulls_last(): Column {
    return this.#ordered({ descending: false, nullsFirst: false });
  }

  /** For sorting: NULL, and then the largest. */
  desc_nulls_first(): Column {
    return this.#ordered({ descending: true, nullsFirst: true });
  }

  /** For sorting: largest first, and NULL last. */
  desc_nulls_last(): Column {
    return this.#ordered({ descending: true, nullsFirst: false });
  }

  /** @internal */
  [Symbol.toPrimitive](): never {
    throw new TypeError("JavaScript's operators do not work on a Column. Use its methods, such as plus, gt and and.");
  }

  /** @internal */
  [inspect.custom](): string {
    return "Column";
  }

  /** @internal */
  get [DRIVER_ONLY](): string {
    return "a Column cannot be used inside a task, since it only describes a part of a query";
  }

  #cast(typeText: string, orNull: boolean): Column {
    const type = internals().parseType(typeText);
    return new Column((settings) => ({ kind: "cast", child: this.build(settings), type, orNull }));
  }

  #ordered(order: Order): Column {
    return new Column(this.build, order);
  }

  #openBranches(method: string): readonly Column[] {
    if (this.branches) return this.branches;
    throw new TypeError(`${method} must follow F.when or another when, and cannot follow otherwise`);
  }
}

/**
 * A column, or a value that stands for itself.
 * @internal
 */
export function operandOf(value: unknown): Column {
  if (value instanceof Column) return value;
  const literal = internals().literalOf(value);
  return new Column(() => literal);
}

/**
 * A column, or the name of one.
 * @internal
 */
export function columnOf(column: ColumnOrName): Column {
  if (column instanceof Column) return column;
  if (typeof column === "string") return new Column(() => internals().parseColumnName(column));
  const remedy = typeof column === "function" ? "F.udf makes one of a function" : "F.lit makes one of a value";
  throw new TypeError(`A Column or a column's name is needed, not ${inspect(column, { depth: 0 })}. ${remedy}.`);
}

/**
 * A column, or an expression in SQL.
 * @internal
 */
export function conditionOf(condition: Column | string): Column {
  if (typeof condition !== "string") return columnOf(condition);
  return new Column((settings) => internals().parseExpression(condition, settings));
}

/** @internal */
export function callOf(name: string, ...operands: unknown[]): Column {
  return callWith(name, operands);
}

/** @internal */
export function callWith(name: string, operands: readonly unknown[], modifiers: Modifiers = {}): Column {
  const args = operands.map(operandOf);
  return new Column((settings) => ({ kind: "call", name, args: args.map((arg) => arg.build(settings)), ...modifiers }));
}

/** @internal */
export function caseOf(branches: readonly Column[]): Column {
  return new Column(callWith("case", branches).build, undefined, branches);
}

/** @internal */
export function sortKeyOf(column: Column, settings: SqlSettings): SortKey {
  return { expression: column.build(settings), descending: false, nullsFirst: true, ...column.order };
}
