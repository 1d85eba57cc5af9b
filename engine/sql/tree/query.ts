/** Queries as they were written, in SQL or with the DataFrame API. `analyze` turns one into a `Plan`. */
import type { StructField } from "../types/index.js";
import type { Expression, SortKey, WindowSpec } from "./expression.js";
import type { Placed } from "./place.js";
import type { Plan } from "./resolved.js";

export type Query = Placed &
  (
    | { readonly kind: "analyzed"; readonly plan: Plan }
    | { readonly kind: "table"; readonly name: readonly string[] }
    | { readonly kind: "relation"; readonly relation: Relation }
    | { readonly kind: "values"; readonly rows: readonly (readonly Expression[])[] }
    /** `range(...)`, or a generator such as `explode(...)`, in the place of a table. */
    | { readonly kind: "tableFunction"; readonly name: string; readonly args: readonly Expression[] }
    | Select
    | Join
    | SetOperation
    | With
    | (Step & { readonly input: Query })
  );

/** Rows that a backend supplies. Whoever makes it may give it further members: analysis hands back the same object. */
export interface Relation {
  /** The same for two relations only if they have the same rows. */
  readonly id: string;
  readonly fields: readonly StructField[];
}

/** What can be done to one input. */
export type Step =
  /** `AS name(columns)`, `df.alias(name)` and `df.toDF(...columns)`. */
  | { readonly kind: "alias"; readonly name?: string; readonly columns?: readonly string[] }
  | { readonly kind: "filter"; readonly condition: Expression }
  /** Replaces the columns of these names, and adds the others at the end. */
  | { readonly kind: "withColumns"; readonly columns: readonly (readonly [name: string, value: Expression])[] }
  | { readonly kind: "rename"; readonly names: readonly (readonly [from: string, to: string])[] }
  /** A string is a whole name, dots and all. A column that does not exist is ignored. */
  | { readonly kind: "drop"; readonly columns: readonly (string | Expression)[] }
  | { readonly kind: "sort"; readonly keys: readonly SortKey[] }
  | { readonly kind: "limit"; readonly count: Expression }
  | { readonly kind: "offset"; readonly count: Expression }
  /** With `columns`, one row for each of their combinations. */
  | { readonly kind: "distinct"; readonly columns?: readonly string[] }
  /** Keeps the rows whose random number, drawn from [0, 1) by the seed, lies in [from, to). */
  | { readonly kind: "sample"; readonly from: number; readonly to: number; readonly seed?: number }
  | LateralView
  | Pivot
  | Unpivot;

/** One SELECT with its clauses. `df.select` has only `items`; `df.groupBy(...).agg(...)` lists its keys in them too. */
export interface Select {
  readonly kind: "select";
  /** Left out for a SELECT without FROM. */
  readonly input?: Query;
  readonly items: readonly Expression[];
  readonly distinct?: boolean;
  readonly groupBy?: GroupBy;
  readonly having?: Expression;
  readonly windows?: readonly (readonly [name: string, window: WindowSpec | string])[];
  readonly orderBy?: readonly SortKey[] | AllColumns;
  /** Set for SQL text, where GROUP BY and ORDER BY may name an item by its position, and GROUP BY by its alias. */
  readonly fromSql?: boolean;
}

/** `ORDER BY ALL`. */
export type AllColumns = Omit<SortKey, "expression">;

export type GroupBy = "all" | readonly GroupingElement[];

/** Each member of a rollup, a cube or a list of sets is a list of keys. */
export type GroupingElement =
  | Expression
  | { readonly kind: "rollup" | "cube"; readonly members: readonly (readonly Expression[])[] }
  /** `keys` are those written before the sets, as in `GROUP BY a, b GROUPING SETS (...)`. */
  | {
      readonly kind: "sets";
      readonly members: readonly (readonly GroupingElement[])[];
      readonly keys?: readonly Expression[];
    };

export type JoinType = "inner" | "cross" | "left" | "right" | "full" | "semi" | "anti";

export interface Join {
  readonly kind: "join";
  readonly type: JoinType;
  readonly left: Query;
  readonly right: Query;
  readonly on?: Expression;
  readonly using?: readonly string[] | "natural";
  /** Whether the right side may use the columns of the left. */
  readonly lateral?: boolean;
}

export type SetOperator = "union" | "intersect" | "except";

export interface SetOperation {
  readonly kind: "setOperation";
  readonly operator: SetOperator;
  readonly all: boolean;
  readonly inputs: readonly Query[];
  readonly byName?: { readonly allowMissing: boolean };
}

export interface With {
  readonly kind: "with";
  readonly tables: readonly (readonly [name: string, query: Query])[];
  readonly body: Query;
}

export interface LateralView {
  readonly kind: "lateralView";
  readonly generator: Expression;
  readonly outer: boolean;
  readonly name?: string;
  readonly columns?: readonly string[];
}

export interface Pivot {
  readonly kind: "pivot";
  /** Left out in SQL, where the keys are all the columns that the pivot does not use. */
  readonly groupBy?: readonly Expression[];
  readonly columns: readonly Expression[];
  /** Constants, perhaps with an alias. For several columns, each is a `struct` call. */
  readonly values: readonly Expression[];
  readonly aggregates: readonly Expression[];
}

export interface Unpivot {
  readonly kind: "unpivot";
  /** Left out in SQL, where they are all the columns that are not unpivoted. */
  readonly ids?: readonly Expression[];
  /** What makes each new row. Left out, every column that is not an id makes one. */
  readonly groups?: readonly { readonly columns: readonly Expression[]; readonly label?: string }[];
  readonly labelColumn: string;
  readonly valueColumns: readonly string[];
  readonly keepNulls: boolean;
}
