/** Spark SQL without a session: from text to a plan, to each dialect's text, and to rows from a DuckDB in this process. */
import { DuckDBInstance } from "@duckdb/node-api";
import { analyze, parseStatement, printPlan } from "#engine/sql/index.js";
import { DUCKDB_SETUP, duckCast, fromDuckDbError, SqlError, STRING, typeName } from "#engine/sql/types/index.js";

/** A catalog whose tables are the given queries, each of which may use those before it. */
export function catalogOf(views = {}, timeZone = "UTC") {
  const plans = new Map();
  const catalog = {
    timeZone,
    plans,
    table: (name) => plans.get(name.join(".").toLowerCase()),
    tableNames: () => [...plans.keys()],
  };
  for (const [name, sql] of Object.entries(views)) plans.set(name, planOf(sql, catalog));
  return catalog;
}

export function planOf(sql, catalog = catalogOf(), parameters = undefined) {
  return analyze(parseStatement(sql, catalog, parameters).query, catalog);
}

/** A relation's id is taken as its text. */
export function textOf(plan, dialect = "duckdb") {
  return printPlan(plan, { dialect, source: (part) => (part.kind === "relation" ? part.relation.id : undefined) });
}

export async function connect(options = {}) {
  const offline = { autoinstall_known_extensions: "false", autoload_known_extensions: "false" };
  const connection = await (
    await DuckDBInstance.create(":memory:", { threads: "2", ...offline, ...options })
  ).connect();
  for (const statement of DUCKDB_SETUP) await connection.run(statement);
  return connection;
}

/** The columns, and the rows with each value as `CAST(value AS STRING)` gives it. Or the class of the error. */
export async function answerOf(connection, makePlan, timeZone = "UTC") {
  try {
    const plan = makePlan();
    const texts = plan.output.map(({ type }, index) => duckCast(`c${index}`, type, STRING, { timeZone }));
    const result = await connection.runAndReadAll(`SELECT ${texts.join(", ")} FROM (${textOf(plan)})`);
    return { columns: plan.output.map(({ name, type }) => [name, typeName(type)]), rows: result.getRows() };
  } catch (thrown) {
    const error = thrown instanceof SqlError ? thrown : fromDuckDbError(thrown.message);
    if (error === undefined) throw thrown;
    return { error: error.errorClass, message: error.message };
  }
}
