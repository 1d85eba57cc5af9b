/** Expressions as they were written, in SQL or with the DataFrame API. Their names and types are not yet resolved. */
import type { DataType, Literal } from "../types/index.js";
import type { Placed } from "./place.js";
import type { Query } from "./query.js";
import type { Attribute, Plan } from "./resolved.js";

export type Expression =
  LiteralExpression | ColumnName | BoundColumn | Star | Call | Cast | Alias | Lambda | WindowCall | Subquery | UdfCall;

export interface LiteralExpression extends Literal, Placed {
  readonly kind: "literal";
}

/** A name such as `price`, `t.price` or `t.address.city`. */
export interface ColumnName extends Placed {
  readonly kind: "column";
  readonly parts: readonly string[];
}

/** A column of one particular frame, as `df.col("x")` gives. `bindColumn` makes it. */
export interface BoundColumn extends Placed {
  readonly kind: "bound";
  readonly plan: Plan;
  readonly attribute: Attribute;
}

/** `*`, `t.*`, `address.*` or `* EXCEPT (a, b)`. With `plan`, the columns of that frame. */
export interface Star extends Placed {
  readonly kind: "star";
  readonly target?: readonly string[];
  readonly except?: readonly ColumnName[];
  readonly plan?: Plan;
}

/** A function or an operator, by its name in the table of functions. `count(*)` has a star as its argument. */
export interface Call extends Placed {
  readonly kind: "call";
  readonly name: string;
  readonly args: readonly Expression[];
  readonly distinct?: boolean;
  readonly filter?: Expression;
  readonly ignoreNulls?: boolean;
  readonly withinGroup?: readonly SortKey[];
}

export interface Cast extends Placed {
  readonly kind: "cast";
  readonly child: Expression;
  readonly type: DataType;
  /** Set for `try_cast`. */
  readonly orNull?: boolean;
}

/** Only a generator takes several names. */
export interface Alias extends Placed {
  readonly kind: "alias";
  readonly child: Expression;
  readonly names: readonly string[];
}

/** The body names the parameters as it would name columns. */
export interface Lambda extends Placed {
  readonly kind: "lambda";
  readonly parameters: readonly string[];
  readonly body: Expression;
}

export interface WindowCall extends Placed {
  readonly kind: "window";
  readonly call: Expression;
  /** A string names a window of the WINDOW clause. */
  readonly window: WindowSpec | string;
}

export interface WindowSpec {
  readonly partitionBy: readonly Expression[];
  readonly orderBy: readonly SortKey[];
  readonly frame?: Frame<Expression>;
}

export interface Frame<E> {
  readonly unit: "rows" | "range";
  readonly start: FrameBound<E>;
  readonly end: FrameBound<E>;
}

export type FrameBound<E> =
  { readonly side: "current row" } | { readonly side: "preceding" | "following"; readonly offset: E | "unbounded" };

export interface SortKey<E = Expression> {
  readonly expression: E;
  readonly descending: boolean;
  /** Spark's default is `!descending`. */
  readonly nullsFirst: boolean;
}

export interface Subquery extends Placed {
  readonly kind: "subquery";
  readonly form: "scalar" | "exists" | "in";
  readonly query: Query;
  /** What stands before IN. Empty for the other forms. */
  readonly values: readonly Expression[];
}

/** A function of the user's. Whoever makes it may give it further members: analysis hands back the same object. */
export interface Udf {
  /** The same for two functions only if they are the same function. */
  readonly id: string;
  readonly name: string;
  readonly type: DataType;
}

export interface UdfCall extends Placed {
  readonly kind: "udf";
  readonly udf: Udf;
  readonly args: readonly Expression[];
}

export function column(...parts: string[]): ColumnName {
  return { kind: "column", parts };
}

export function literal({ type, value }: Literal): LiteralExpression {
  return { kind: "literal", type, value };
}

export function call(name: string, ...args: Expression[]): Call {
  return { kind: "call", name, args };
}

export function alias(child: Expression, name: string): Alias {
  return { kind: "alias", child, names: [name] };
}
