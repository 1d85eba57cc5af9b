/**
 * How a function is defined. An ordinary one takes a line:
 *
 *     scalar("upper|ucase", "A string in upper case.", { "string -> string": "upper($0)" })
 *
 * Each key is a signature (see signature.ts). Its value is DuckDB text in which `$0`, `$1`... are the arguments, or a
 * function that gives the text, or an `Implementation`. The arguments arrive cast to the signature's types, and a
 * scalar function may use each as often as it likes. The text must have exactly the DuckDB type of the result, and must
 * be safe as an operand: a call, a CASE, or in parentheses.
 */
import type { DataType, SqlSettings, Value } from "../types/index.js";
import { parseSignature, type Signature } from "./signature.js";

/** A generator gives any number of rows. Its type is an array of structs, with a field for each of its columns. */
export type FunctionKind = "scalar" | "aggregate" | "window" | "generator";

/** What may be written around the arguments of an aggregate or a window function. */
export interface Modifiers {
  readonly distinct?: boolean;
  /** True for IGNORE NULLS, and false for RESPECT NULLS. */
  readonly ignoreNulls?: boolean;
  /** The directions of WITHIN GROUP (ORDER BY ...). Its keys are the last arguments of the call. */
  readonly withinGroup?: readonly { readonly descending: boolean; readonly nullsFirst: boolean }[];
}

/** One use of a function, as its definition sees it. Its lists include the defaults of arguments left out. */
export interface Call extends SqlSettings, Modifiers {
  /** The name that the function was called by, in lower case. */
  readonly name: string;
  /** The types of the arguments after their implicit casts. For a lambda, the type of its body. */
  readonly types: readonly DataType[];
  /** The value of each argument that is a constant, after its implicit cast. */
  readonly constants: readonly (Value | undefined)[];
  /** The types of the arguments before their implicit casts. */
  readonly givenTypes: readonly DataType[];
  /** Whether each argument is a literal, and not only a constant. */
  readonly isLiteral: readonly boolean[];
  /** The name of each argument that has one, as a column or a field does. */
  readonly argumentNames: readonly (string | undefined)[];
}

export interface TypedCall extends Call {
  /** The type of the result. */
  readonly type: DataType;
}

export interface DuckCall extends TypedCall {
  /** The body of the lambda at `index` among the arguments, given the text of each of its parameters. */
  body(index: number, parameters: readonly string[]): string;
  /** How many parameters the lambda at `index` has. */
  arity(index: number): number;
  /** A DuckDB aggregate or window function, with the call's DISTINCT, FILTER and OVER in their places. */
  aggregate(name: string, args: readonly string[], options?: AggregateOptions): string;
  /** Whether the call has an OVER clause. */
  readonly windowed: boolean;
  /** The order of the rows as an ORDER BY list, if they were sorted and the call has no DISTINCT. */
  readonly rowOrder?: string;
  /** The argument at `index`, if it is itself a call that may be looked into. */
  inner(index: number): InnerCall | undefined;
  /** Set by a `try_` function that is built from another: a failure gives NULL. */
  readonly orNull?: boolean;
}

/** A call that is an argument of another, which may have a faster text for the two together. */
export interface InnerCall {
  readonly call: TypedCall;
  /** The DuckDB text of the argument at `index`, as it was written. */
  argument(index: number): string;
  inner(index: number): InnerCall | undefined;
}

export interface AggregateOptions {
  /** A condition on the rows, besides the call's own FILTER. */
  readonly filter?: string;
  readonly orderBy?: string;
  /** Replaces the call's own DISTINCT. */
  readonly distinct?: boolean;
  readonly ignoreNulls?: boolean;
}

/** For an aggregate or a window function, a string is the name of the DuckDB function that takes the same arguments. */
export type DuckText = string | ((args: string[], call: DuckCall) => string);

export interface Implementation {
  /** It is also printed once during analysis, so that it may throw to refuse a constant such as a pattern. */
  readonly duck: DuckText;
  /** The type of the result, where the signature ends in `?`. It may throw to reject the call. */
  readonly type?: (call: Call) => DataType;
  /** The types to cast the arguments to, where the signature cannot say. Undefined means that it does not apply. */
  readonly coerce?: (call: Call) => readonly DataType[] | undefined;
  /** Set if an implicit cast that fails gives NULL. */
  readonly castsOrNull?: boolean;
  /** The parameter types of the lambda at `index`, from the arguments that are not lambdas, and earlier lambdas. */
  readonly lambda?: (types: readonly DataType[], index: number, arity: number) => readonly DataType[];
  /** The result, when every argument is a constant. It lets the call stand where a constant is needed. */
  readonly fold?: (values: readonly Value[], call: TypedCall) => Value | undefined;
}

export interface Overload extends Implementation {
  readonly signature: Signature;
}

/** The text of a random function in both dialects, from `count` independent numbers of [0, 1). */
export interface FromDraws {
  readonly count: number;
  text(draws: string[]): string;
}

export interface FunctionOptions {
  /** The name that Spark gives the column, from the names of the arguments, if not `name(a, b)`. */
  readonly columnName?: (args: string[], call: TypedCall) => string;
  /** The text for Spark, from the arguments as they were written, if not `name(a, b)`. */
  readonly spark?: (args: string[], call: TypedCall) => string;
  /** The first Spark that has the function, if 3.5 does not. */
  readonly since?: "4.0" | "4.1";
  /** Set if two calls with equal arguments may differ, within a query (`rand`) or between queries (`now`). */
  readonly varies?: "by row" | "by query";
  /** Set if it varies by row. */
  readonly fromDraws?: FromDraws;
  /** The modifiers that it takes, besides the DISTINCT of an aggregate. */
  readonly allows?: readonly ("ignoreNulls" | "withinGroup")[];
  /** Set for what SQL writes as syntax and not as a call, such as `+` or CASE. */
  readonly syntax?: boolean;
  /** Set for an aggregate whose OVER may have no ORDER BY and no frame. */
  readonly wholePartition?: boolean;
  /** Set for a generator that gives one row of NULLs where it would give no row. */
  readonly outer?: boolean;
}

export interface FunctionDefinition extends FunctionOptions {
  /** Its name, and then any other names. */
  readonly names: readonly string[];
  readonly kind: FunctionKind;
  /** One sentence for the manual. */
  readonly doc: string;
  /** Of those that take the arguments, the first with the fewest implicit casts is chosen. */
  readonly overloads: readonly Overload[];
}

export type Overloads = Readonly<Record<string, DuckText | Implementation>>;

function definer(kind: FunctionKind) {
  return (names: string, doc: string, overloads: Overloads, options: FunctionOptions = {}): FunctionDefinition => ({
    ...options,
    names: options.syntax ? names.split(" or ") : names.split("|"),
    kind,
    doc,
    overloads: Object.entries(overloads).map(([signature, implementation]) => ({
      ...(typeof implementation === "object" ? implementation : { duck: implementation }),
      signature: parseSignature(signature),
    })),
  });
}

export const scalar = definer("scalar");
export const aggregate = definer("aggregate");
export const windowFunction = definer("window");
export const generator = definer("generator");

/** The option for a function whose column is always named `name(a, b)`, whichever of its names was called. */
export function namedAs(name: string): Pick<FunctionOptions, "columnName"> {
  return { columnName: (args) => `${name}(${args.join(", ")})` };
}

/** The options of an operator that stands between its two operands. */
export function infix(symbol: string): FunctionOptions {
  const print = (args: string[]): string => `(${args.join(` ${symbol} `)})`;
  return { columnName: print, spark: print, syntax: true };
}
