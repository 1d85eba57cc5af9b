import { alias, call, type Expression, type Query } from "../../sql/index.js";
import { DOUBLE, STRING } from "../../sql/types/index.js";
import { randomSeed } from "../../values/random.js";
import { exactRowsOfPlan } from "./actions.js";
import { Column, columnOf } from "./column.js";
import { DataFrame } from "./dataframe.js";
import type { Frame } from "./frame.js";
import { findPivotValues, numericColumn } from "./grouped-data.js";
import { literalOf } from "./literals.js";
import { withoutNaN } from "./na.js";
import type { ColumnName, ColumnOrName, LiteralValue, Row } from "./types.js";

/** `df.stat`: statistics of columns. */
export class DataFrameStatFunctions<R extends object = Row> {
  readonly #frame: Frame;

  /** @internal */
  constructor(frame: Frame) {
    this.#frame = frame;
  }

  /**
   * The quantiles of a column of numbers, or of each of several, without NULL and NaN. They are exact, and so within
   * any `relativeError`. A column with no values has none.
   */
  approxQuantile(column: ColumnName<R>, probabilities: readonly number[], relativeError?: number): Promise<number[]>;
  approxQuantile(
    columns: readonly ColumnName<R>[],
    probabilities: readonly number[],
    relativeError?: number,
  ): Promise<number[][]>;
  async approxQuantile(columns: string | readonly string[], probabilities: readonly number[]): Promise<unknown[]> {
    if (probabilities.length === 0 || probabilities.some((share) => !(share >= 0 && share <= 1))) {
      throw new RangeError(`The probabilities must be from 0 to 1, but they are [${probabilities.join(", ")}]`);
    }
    const names = [columns].flat();
    const values = await this.#aggregate("approxQuantile", () =>
      names.map((name) => {
        const column = withoutNaN(this.#doubles(name), DOUBLE);
        return call("array", ...probabilities.map((share) => quantileOf(column, share)));
      }),
    );
    const quantiles = (values as (number | null)[][]).map((list) => list.filter((value) => value !== null));
    return typeof columns === "string" ? quantiles[0] : quantiles;
  }

  /** Pearson's correlation of two columns of numbers. As in Spark, NULL counts as 0 here, while `F.corr` skips it. */
  async corr(first: ColumnName<R>, second: ColumnName<R>, method: "pearson" = "pearson"): Promise<number> {
    if (method !== "pearson") throw new RangeError(`The only method of corr is "pearson", not "${method}"`);
    const [covariance, ...deviations] = (await this.#aggregate("corr", () => {
      const columns = [first, second].map((name) => this.#zeroForNull(name));
      return [call("covar_pop", ...columns), ...columns.map((column) => call("stddev_pop", column))];
    })) as number[];
    return covariance / (deviations[0] * deviations[1]);
  }

  /** The sample covariance of two columns of numbers. As in Spark, NULL counts as 0 here. */
  async cov(first: ColumnName<R>, second: ColumnName<R>): Promise<number> {
    const columns = (): Expression[] => [first, second].map((name) => this.#zeroForNull(name));
    const [covariance] = await this.#aggregate("cov", () => [call("covar_samp", ...columns())]);
    return (covariance as number | null) ?? 0;
  }

  /** How often each pair of values occurs: a row for each value of `rows`, and a column for each of `columns`. */
  crosstab(rows: ColumnName<R>, columns: ColumnName<R>): DataFrame {
    const frame = this.#frame;
    const textOf = (name: string): Expression =>
      call("coalesce", { kind: "cast", child: frame.column(name), type: STRING }, literalOf("null"));
    const values = findPivotValues(frame, new Column(() => textOf(columns)));
    const table = frame.derive("crosstab", (input): Query => {
      const counts = values().map((value) => {
        const count = { ...call("count", { kind: "star" }), filter: call("=", textOf(columns), value) };
        return alias(count, String((value as { value: unknown }).value).replaceAll("`", ""));
      });
      const key = textOf(rows);
      return { kind: "select", input, items: [alias(key, `${rows}_${columns}`), ...counts], groupBy: [key] };
    });
    return new DataFrame(table);
  }

  /** Keeps each row with the probability that its value in `column` has, or else never. */
  sampleBy(
    column: ColumnOrName<R>,
    fractions: ReadonlyMap<LiteralValue, number> | Readonly<Record<string, number>>,
    seed: number = randomSeed(),
  ): DataFrame<R> {
    const pairs: [LiteralValue, number][] = fractions instanceof Map ? [...fractions] : Object.entries(fractions);
    if (pairs.length === 0 || pairs.some(([, fraction]) => !(fraction >= 0 && fraction <= 1))) {
      throw new RangeError("sampleBy needs a fraction from 0 to 1 for each value");
    }
    const strata = this.#frame.derive("sampleBy", (all, catalog): Query => {
      const inputs = pairs.map(([value, to]): Query => {
        const input: Query = {
          kind: "filter",
          input: all,
          condition: columnOf(column).eqNullSafe(value).build(catalog),
        };
        return { kind: "sample", input, from: 0, to, seed };
      });
      return inputs.length === 1 ? inputs[0] : { kind: "setOperation", operator: "union", all: true, inputs };
    });
    return new DataFrame(strata);
  }

  #doubles(name: string): Expression {
    return { kind: "cast", child: numericColumn(this.#frame, name), type: DOUBLE };
  }

  #zeroForNull(name: string): Expression {
    return call("coalesce", this.#doubles(name), literalOf(0));
  }

  async #aggregate(action: string, items: () => Expression[]): Promise<unknown[]> {
    const frame = this.#frame;
    const started = await frame.begin(action);
    const plan = frame.planOf((input) => ({ kind: "select", input, items: items() }));
    return (await exactRowsOfPlan(frame, plan, started))[0];
  }
}

/** The least value that this share of the values does not exceed. */
function quantileOf(column: Expression, share: number): Expression {
  const withinGroup = [{ expression: column, descending: false, nullsFirst: true }];
  return { ...call("percentile_disc", { kind: "literal", type: DOUBLE, value: share }), withinGroup };
}
