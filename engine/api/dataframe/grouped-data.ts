import { alias, type Catalog, call, type Expression, literal, type Query } from "../../sql/index.js";
import { AnalysisException, isNumeric, typeName } from "../../sql/types/index.js";
import { exactRowsOfPlan, limited } from "./actions.js";
import { Column, callOf, columnOf, conditionOf, operandOf } from "./column.js";
import { DataFrame } from "./dataframe.js";
import { Frame, SchemaPending } from "./frame.js";
import type { ColumnName, ColumnOrName, LiteralValue, OneOrMore, Row } from "./types.js";

/** Aggregates as columns or SQL, or the name of a function for each column: `{ delay: "avg" }`. */
export type Aggregates = OneOrMore<Column | string> | readonly [Readonly<Record<string, string>>];

interface Pivot {
  readonly column: Column;
  readonly values: (catalog: Catalog) => readonly Expression[];
}

const MOST_PIVOT_VALUES = 10_000;
const DRIVER_ONLY = Symbol.for("kindling.driverOnly");

/** The groups of a DataFrame. Each method gives a DataFrame with the keys and then the aggregates. */
export class GroupedData<R extends object = Row> {
  readonly #frame: Frame;
  readonly #kind: "groupBy" | "rollup" | "cube";
  readonly #keys: readonly Column[];
  readonly #pivot: Pivot | undefined;

  /** @internal */
  constructor(frame: Frame, kind: "groupBy" | "rollup" | "cube", keys: readonly ColumnOrName[], pivot?: Pivot) {
    this.#frame = frame;
    this.#kind = kind;
    this.#keys = keys.map(columnOf);
    this.#pivot = pivot;
  }

  /**
   * Computes these aggregates for each group.
   * @example df.groupBy("origin").agg(F.avg("delay").alias("delay"), F.count("*"))
   */
  agg(...aggregates: Aggregates): DataFrame {
    const columns = (aggregates as readonly unknown[]).flat().flatMap((given) => {
      if (given instanceof Column || typeof given !== "object") return conditionOf(given as Column);
      return Object.entries(given ?? {}).map(([name, fn]) => callOf(fn === "mean" ? "avg" : fn, columnOf(name)));
    });
    if (columns.length === 0) throw new TypeError("agg needs at least one aggregate");
    return this.#aggregate((catalog) => columns.map((column) => column.build(catalog)));
  }

  /** The number of rows in each group, in a column `count`. */
  count(): DataFrame {
    return this.#aggregate(() => [alias(call("count", { kind: "star" }), "count")]);
  }

  /** The sum of these columns, or of every column of numbers. */
  sum(...columns: OneOrMore<ColumnName<R>>): DataFrame {
    return this.#ofNumbers("sum", columns.flat());
  }

  /** The mean of these columns, or of every column of numbers. */
  avg(...columns: OneOrMore<ColumnName<R>>): DataFrame {
    return this.#ofNumbers("avg", columns.flat());
  }

  /** Another name for `avg`. */
  mean(...columns: OneOrMore<ColumnName<R>>): DataFrame {
    return this.avg(...columns);
  }

  /** The least of these columns, or of every column of numbers. */
  min(...columns: OneOrMore<ColumnName<R>>): DataFrame {
    return this.#ofNumbers("min", columns.flat());
  }

  /** The greatest of these columns, or of every column of numbers. */
  max(...columns: OneOrMore<ColumnName<R>>): DataFrame {
    return this.#ofNumbers("max", columns.flat());
  }

  /** Gives each value of `column` aggregates of its own. Without `values`, a job finds them, in order. */
  pivot(column: ColumnOrName<R>, values?: readonly (LiteralValue | Column)[]): GroupedData<R> {
    if (this.#pivot || this.#kind !== "groupBy") throw new TypeError("pivot must follow groupBy, and only once");
    const pivoted = columnOf(column);
    const given = values?.map(operandOf);
    const pivot: Pivot = {
      column: pivoted,
      values: given ? (catalog) => given.map((value) => value.build(catalog)) : findPivotValues(this.#frame, pivoted),
    };
    return new GroupedData(this.#frame, this.#kind, this.#keys, pivot);
  }

  /**
   * Waits for the job that finds a pivot's values.
   * @internal
   */
  ready(): Promise<void> {
    return this.#frame.session.commands.done();
  }

  /** @internal */
  get [DRIVER_ONLY](): string {
    return "the groups of a DataFrame cannot be used inside a task, since only the driver can run queries";
  }

  #ofNumbers(name: string, names: readonly string[]): DataFrame {
    const frame = this.#frame;
    return this.#aggregate(() => {
      const { output } = frame.plan;
      const all = frame.columns.filter((_, i) => isNumeric(output[i].type));
      return (names.length > 0 ? names.map((column) => numericColumn(frame, column)) : all).map((arg) =>
        call(name, arg),
      );
    });
  }

  #aggregate(build: (catalog: Catalog) => Expression[]): DataFrame {
    const kind = this.#kind;
    const pivot = this.#pivot;
    const query = (input: Query, catalog: Catalog): Query => {
      const keys = this.#keys.map((key) => key.build(catalog));
      const aggregates = build(catalog);
      if (pivot) {
        const columns = [pivot.column.build(catalog)];
        return { kind: "pivot", input, groupBy: keys, columns, values: pivot.values(catalog), aggregates };
      }
      const bare = keys.map((key) => (key.kind === "alias" ? key.child : key));
      const groupBy = kind === "groupBy" ? bare : [{ kind, members: bare.map((key) => [key]) }];
      return { kind: "select", input, items: [...keys, ...aggregates], groupBy };
    };
    return new DataFrame(this.#frame.derive(pivot ? "pivot" : kind, query));
  }
}

/** @internal */
export function numericColumn(frame: Frame, name: string): Expression {
  const column = frame.column(name);
  const [{ type }] = frame.planOf((input) => ({ kind: "select", input, items: [column] })).output;
  if (isNumeric(type)) return column;
  throw new AnalysisException(
    "NOT_A_NUMERIC_COLUMN",
    `"${name}" is not a column of numbers, but of ${typeName(type)}.`,
  );
}

/**
 * The different values of a column, in order, once the job that finds them has ended.
 * @internal
 */
export function findPivotValues(frame: Frame, column: Column): () => Expression[] {
  const query = (input: Query, catalog: Catalog): Query => {
    const items = [alias(column.build(catalog), "value")];
    const keys = [{ expression: { kind: "column", parts: ["value"] }, descending: false, nullsFirst: true }] as const;
    return limited(
      { kind: "sort", input: { kind: "select", input, items, distinct: true }, keys },
      MOST_PIVOT_VALUES + 1,
    );
  };
  // A mistake in the column is reported by the call.
  if (!frame.isPending) frame.planOf(query);
  const pending = (): SchemaPending => new SchemaPending("a job has found the pivot's values", "give pivot its values");
  return Frame.discover(frame.session, frame.lineage, "pivot", pending, async (action) => {
    const plan = frame.planOf(query);
    const rows = await exactRowsOfPlan(frame, plan, action);
    if (rows.length > MOST_PIVOT_VALUES) {
      throw new RangeError(
        `The pivot column has more than ${MOST_PIVOT_VALUES} values. Give pivot those that you want.`,
      );
    }
    return rows.map(([value]) => literal({ type: plan.output[0].type, value }));
  });
}
