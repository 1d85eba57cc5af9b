/** Queries after analysis: every name is an attribute, and every expression has a type. None of it ever changes. */
import type { ResolvedCall } from "../functions/index.js";
import type { DataType, Literal } from "../types/index.js";
import type { Frame, SortKey, Udf } from "./expression.js";
import type { JoinType, Relation, SetOperator } from "./query.js";

/** A column of a plan. It keeps its `id` through every step that passes it on unchanged. */
export interface Attribute {
  readonly id: number;
  readonly name: string;
  readonly type: DataType;
  /** The name of the table that it can be qualified by. */
  readonly qualifier?: readonly string[];
}

export type Typed = TypedLiteral | Reference | TypedCall | TypedLambda | TypedSubquery | Grouping | TypedUdfCall;

/** What Spark's names of columns need to know of how an expression was written. */
interface Labelled {
  /** The name that an alias or a field gives it. */
  readonly name?: string;
  /** How it reads inside the name of a column, where that does not follow from what it computes. */
  readonly label?: string;
}

export interface TypedLiteral extends Literal, Labelled {
  readonly kind: "literal";
}

export interface Reference extends Labelled {
  readonly kind: "reference";
  readonly type: DataType;
  readonly attribute: Attribute;
}

export interface TypedCall extends Labelled {
  readonly kind: "call";
  readonly type: DataType;
  readonly resolved: ResolvedCall;
  /** All that tells the call from another with equal arguments: its name, its modifiers and the time zone. */
  readonly identity: string;
  /** Of a random function. It is chosen in analysis, as in Spark, so that each run of the query draws the same. */
  readonly seed?: number;
  readonly args: readonly Typed[];
  readonly filter?: Typed;
  readonly over?: TypedWindow;
}

export interface TypedWindow {
  readonly partitionBy: readonly Typed[];
  readonly orderBy: readonly SortKey<Typed>[];
  readonly frame?: Frame<Literal>;
}

/** Its type is that of its body. */
export interface TypedLambda extends Labelled {
  readonly kind: "lambda";
  readonly type: DataType;
  readonly parameters: readonly Attribute[];
  readonly body: Typed;
}

export interface TypedSubquery extends Labelled {
  readonly kind: "subquery";
  readonly type: DataType;
  readonly form: "scalar" | "exists" | "in";
  readonly plan: Plan;
  readonly values: readonly Typed[];
  /** The columns of the enclosing query that the plan uses. */
  readonly outer: readonly Attribute[];
}

/** 1 in the rows of a grouping set that leaves `key` out, and 0 in the others. */
export interface Grouping extends Labelled {
  readonly kind: "grouping";
  readonly type: DataType;
  readonly key: Typed;
}

/** In a finished plan, it stands only in a `UdfPlan`. */
export interface TypedUdfCall extends Labelled {
  readonly kind: "udf";
  readonly type: DataType;
  readonly udf: Udf;
  readonly args: readonly Typed[];
}

/** An attribute with the expression that gives it. */
export interface Computed {
  readonly attribute: Attribute;
  readonly expression: Typed;
}

interface PlanBase {
  /** The columns, in order. Names may repeat. */
  readonly output: readonly Attribute[];
  /** The plans that it reads, apart from subqueries. */
  readonly inputs: readonly Plan[];
  /** How many plans lie on the longest way from it to a leaf. */
  readonly depth: number;
}

export type PlanDetails =
  | { readonly kind: "relation"; readonly relation: Relation }
  | { readonly kind: "values"; readonly rows: readonly (readonly Typed[])[] }
  | { readonly kind: "range"; readonly start: bigint; readonly end: bigint; readonly step: bigint }
  /**
   * One expression for each column. `hidden` are columns of the input that can still be named, as the keys of a USING
   * join can. A `closed` projection, such as a subquery's alias, keeps later steps from the other columns below it.
   */
  | {
      readonly kind: "project";
      readonly expressions: readonly Typed[];
      readonly hidden?: readonly Attribute[];
      readonly closed?: boolean;
      /** Set where the columns only get new ids, so that the two sides of a self-join differ. */
      readonly renews?: boolean;
    }
  | { readonly kind: "filter"; readonly condition: Typed }
  /** Its columns are the keys and then the aggregates. Each of `sets` lists the positions of its keys. */
  | {
      readonly kind: "aggregate";
      readonly keys: readonly Typed[];
      readonly sets?: readonly (readonly number[])[];
      readonly aggregates: readonly Typed[];
    }
  /** Adds a column for each call. */
  | { readonly kind: "window"; readonly calls: readonly Typed[] }
  /** Adds the generator's columns. */
  | { readonly kind: "generate"; readonly generator: TypedCall; readonly outer: boolean }
  /** Adds a column for each call. `args` are positions among the columns of the input. */
  | { readonly kind: "udf"; readonly calls: readonly { readonly udf: Udf; readonly args: readonly number[] }[] }
  | { readonly kind: "join"; readonly type: JoinType; readonly condition?: Typed; readonly lateral?: boolean }
  | { readonly kind: "setOperation"; readonly operator: SetOperator; readonly all: boolean }
  | { readonly kind: "sort"; readonly keys: readonly SortKey<Typed>[] }
  | { readonly kind: "limit"; readonly count?: number; readonly offset: number }
  | { readonly kind: "distinct"; readonly keys?: readonly Typed[] }
  | { readonly kind: "sample"; readonly from: number; readonly to: number; readonly seed: number };

export type Plan = PlanBase & PlanDetails;

export type PlanOf<Kind extends Plan["kind"]> = Extract<Plan, { kind: Kind }>;

/** Where a plan is cut for the user's functions: the backend runs its input, calls them, and supplies the rows. */
export type UdfPlan = PlanOf<"udf">;
