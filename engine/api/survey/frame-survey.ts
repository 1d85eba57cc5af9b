import type { ActionCall } from "../../lineage/context.js";
import { alias, analyze, type Expression, parseStatement, type Query } from "../../sql/index.js";
import { AnalysisException, type DataType, typeName, type Value } from "../../sql/types/index.js";
import { exactRowsOfPlan } from "../dataframe/actions.js";
import type { Frame } from "../dataframe/frame.js";
import { rankingOf, rankingQueries, weightOf } from "./frame-ranking.js";
import { datumOf, inputOfAxis, keyFrom, SqlColumn } from "./frame-sql.js";
import {
  type Axis,
  type Cell,
  type ColumnSummary,
  type Field,
  type Measure,
  MOST_COLUMNS,
  type RankedColumn,
  type Ranking,
  SAMPLE_SEED,
  type Summary,
  type Survey,
} from "./survey.js";

/** Surveys a DataFrame with queries, which see it as the table `data`, with a column `c0`, `c1`… for each field. */
export class FrameSurvey implements Survey {
  readonly #expressions: Expression[] = [];
  readonly #columns = new Map<string, SqlColumn>();

  /** The frame's columns must be known. */
  constructor(
    private readonly frame: Frame,
    private readonly call: ActionCall,
  ) {
    const { plan, columns } = frame;
    for (const [i, { name, type }] of plan.output.entries()) {
      // A join may leave two columns with one name.
      this.#add(this.#columns.has(name) ? `${name} (column ${i + 1})` : name, columns[i], type);
    }
  }

  async fieldNames(): Promise<string[]> {
    return [...this.#columns.keys()].slice(0, this.frame.plan.output.length);
  }

  async summarise(wanted?: readonly Field[]): Promise<Summary> {
    const all = wanted?.filter(({ name }) => this.#find(name)) ?? (await this.fieldNames()).map((name) => ({ name }));
    const fields = all.slice(0, MOST_COLUMNS);
    const columns = fields.map((field) => this.#column(field));
    const figures = columns.map(figuresOf);
    const [[rows, ...values]] = await this.#run(`SELECT ${["count(*)", ...figures.flat()].join(", ")} FROM data`);
    const summaries = fields.map((field, i): ColumnSummary => {
      const [present, ordinary, isWhole, ...ends] = values.splice(0, figures[i].length);
      const [min, max] = [datumOf(ends[0], ends[1]), datumOf(ends[2], ends[3])];
      return {
        ...field,
        type: typeName(columns[i].type),
        kind: columns[i].kind,
        nulls: Number(rows) - Number(present),
        ordinary: Number(ordinary),
        isWhole: isWhole !== false,
        range: min.text === null ? null : [min, max],
      };
    });
    return { rows: Number(rows), columns: summaries, hasMoreColumns: all.length > MOST_COLUMNS };
  }

  async rank(columns: readonly RankedColumn[], limit: number, measure?: Measure): Promise<Ranking[]> {
    const weight = weightOf(measure, this.#measured(measure));
    const queries = columns.flatMap((column) => rankingQueries(this.#column(column), column.bins, weight, limit));
    const results = await this.#runEach(queries);
    return columns.map((_, i) => rankingOf(results[2 * i], results[2 * i + 1]));
  }

  async tally(axes: readonly Axis[], measure?: Measure): Promise<Cell[]> {
    const keys = axes.map((_, i) => `k${i}`).join(", ");
    const totals = "count(*), count(m), sum(m), min(m), max(m)";
    const rows = await this.#run(`SELECT ${totals}, ${keys} FROM (${this.#keyed(axes, measure)}) GROUP BY ${keys}`);
    // A WHERE would have each key worked out twice.
    const complete = rows.filter((row) => !row.slice(-axes.length).includes(null));
    return complete.map((row) => {
      const [count, measured, sum, min, max, ...own] = row.map(Number);
      return { keys: own, rows: count, measured, sum, min, max };
    });
  }

  async keysOfRows(axes: readonly Axis[], fraction: number): Promise<number[][]> {
    const isComplete = axes.map((_, i) => `k${i} IS NOT NULL`).join(" AND ");
    const rows = await this.#run(`SELECT * FROM (${this.#keyed(axes)}) WHERE ${isComplete}`, fraction);
    return rows.map((row) => row.slice(0, axes.length).map(Number));
  }

  /** The keys of each row, as the columns `k0`, `k1`… and the measure `m`. */
  #keyed(axes: readonly Axis[], measure?: Measure): string {
    const inputs = axes.map((axis, i) => `${inputOfAxis(axis, this.#column(axis.column))} AS i${i}`);
    const keys = axes.map((axis, i) => `${keyFrom(`i${i}`, axis)} AS k${i}`);
    return `SELECT ${keys.join(", ")}, m FROM (SELECT ${inputs.join(", ")}, ${this.#measured(measure)} AS m FROM data)`;
  }

  #measured(measure: Measure | undefined): string {
    return measure ? this.#column(measure.column).number : "double(NULL)";
  }

  #add(name: string, expression: Expression, type: DataType): void {
    const own = `c${this.#expressions.length}`;
    this.#expressions.push(alias(expression, own));
    this.#columns.set(name, new SqlColumn(own, type));
  }

  /** A name that no column has may still be one in another letter case, or a path into a struct. */
  #find(name: string): boolean {
    if (this.#columns.has(name)) return true;
    try {
      const expression = this.frame.column(name);
      const { output } = this.frame.planOf((input) => ({ kind: "select", input, items: [expression] }));
      this.#add(name, expression, output[0].type);
      return true;
    } catch (error) {
      if (error instanceof AnalysisException) return false;
      throw error;
    }
  }

  #column({ name, textAsTime }: Field): SqlColumn {
    const column = this.#columns.get(name) as SqlColumn;
    return textAsTime ? column.readAsTime : column;
  }

  /** Runs queries with the same columns as one job. */
  async #runEach(queries: readonly string[]): Promise<Value[][][]> {
    const rows = await this.#run(queries.map((query, i) => `SELECT ${i}, * FROM (${query})`).join(" UNION ALL "));
    return queries.map((_, i) => rows.filter(([query]) => query === i).map((row) => row.slice(1)));
  }

  #run(sql: string, fraction = 1): Promise<Value[][]> {
    const { frame } = this;
    const { query } = parseStatement(sql, frame.session.conf) as { query: Query };
    const plan = frame.planOf((all, catalog) => {
      const input: Query =
        fraction < 1 ? { kind: "sample", input: all, from: 0, to: fraction, seed: SAMPLE_SEED } : all;
      const data = analyze({ kind: "select", input, items: this.#expressions }, catalog);
      return { kind: "analyzed", plan: analyze(query, { ...catalog, table: () => data }) };
    });
    return exactRowsOfPlan(frame, plan, this.call);
  }
}

/** The counts of present and of ordinary values, whether all are whole, and the text and number of each end. */
function figuresOf(column: SqlColumn): string[] {
  const { sql: ordinary } = column.ordinary;
  const ends = ["min", "max"].map((end) => column.as(`${end}(${ordinary})`));
  return [
    `count(${column.sql})`,
    `count(${ordinary})`,
    column.mayHaveFraction ? `bool_and(${ordinary} % 1 = 0)` : "true",
    ...ends.flatMap((end) => (column.isContinuous ? [end.text, end.number] : ["string(NULL)", "double(NULL)"])),
  ];
}
