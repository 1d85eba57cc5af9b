/** Analyzes a query: its leaves here, and each other kind in a file of its own. */
import { findFunction } from "../functions/index.js";
import {
  constantOf,
  contains,
  type Expression,
  makePlan,
  newAttribute,
  type Plan,
  pointAt,
  type Query,
  variesByRow,
  type With,
} from "../tree/index.js";
import { AnalysisException, BIGINT, typeSql, unsupported } from "../types/index.js";
import { ONE_ROW } from "./build.js";
import { checkRowWise, resolve } from "./expressions.js";
import { analyzeJoin } from "./joins.js";
import { scopeOver } from "./reach.js";
import { type Context, quoted, suggest } from "./scope.js";
import { analyzeSelect } from "./select.js";
import { analyzeSetOperation } from "./set-operations.js";
import { analyzeStep, lateralView, renew } from "./steps.js";
import { coerce, commonTypeKeepingStrings } from "./typed.js";

export function analyzeQuery(query: Query, context: Context): Plan {
  try {
    return analyzeKind(query, context);
  } catch (error) {
    throw pointAt(error, query.at);
  }
}

function analyzeKind(query: Query, context: Context): Plan {
  switch (query.kind) {
    case "analyzed":
      return query.plan;
    case "table":
      return renew(findTable(query.name, context), query.name);
    case "relation": {
      const output = query.relation.fields.map(({ name, type }) => newAttribute(name, type));
      return makePlan({ kind: "relation", relation: query.relation }, [], output);
    }
    case "values":
      return analyzeValues(query.rows, context);
    case "tableFunction":
      return analyzeTableFunction(query.name, query.args, context);
    case "select":
      return analyzeSelect(query, query.input === undefined ? ONE_ROW : analyzeQuery(query.input, context), context);
    case "join":
      return analyzeJoin(query, context);
    case "setOperation": {
      const inputs = query.inputs.map((input) => analyzeQuery(input, context));
      return analyzeSetOperation(query, inputs, context.catalog);
    }
    case "with":
      return analyzeWith(query, context);
    default:
      return analyzeStep(query, analyzeQuery(query.input, context), context);
  }
}

function findTable(name: readonly string[], { tables, catalog }: Context): Plan {
  const plan = (name.length === 1 ? tables.get(name[0].toLowerCase()) : undefined) ?? catalog.table(name);
  if (plan !== undefined) return plan;
  const known = [...tables.keys(), ...catalog.tableNames()].map((table) => [table]);
  const detail = `The table or view ${quoted(...name)} cannot be found.${suggest(name.slice(-1), known)}`;
  throw new AnalysisException("TABLE_OR_VIEW_NOT_FOUND", detail);
}

function analyzeWith({ tables: definitions, body }: With, context: Context): Plan {
  const tables = new Map(context.tables);
  const defined = new Set<string>();
  for (const [name, query] of definitions) {
    const key = name.toLowerCase();
    if (defined.has(key)) throw new AnalysisException("DUPLICATED_CTE_NAMES", `WITH defines ${quoted(name)} twice.`);
    defined.add(key);
    tables.set(key, analyzeQuery(query, { ...context, tables }));
  }
  return analyzeQuery(body, { ...context, tables });
}

function analyzeValues(written: readonly (readonly Expression[])[], context: Context): Plan {
  const reject = (subclass: string, detail: string, where?: Expression): never => {
    throw pointAt(new AnalysisException(`INVALID_INLINE_TABLE.${subclass}`, detail), where?.at);
  };
  const scope = scopeOver([], { ...context, outer: undefined });
  const rows = written.map((row) => {
    if (row.length !== written[0].length) {
      reject(
        "NUM_COLUMNS_MISMATCH",
        `This row has ${row.length} values, and the first has ${written[0].length}.`,
        row[0],
      );
    }
    return row.map((expression) => {
      const value = checkRowWise(resolve(expression, scope), "VALUES", expression);
      if (!variesByRow(value) && !contains(value, ({ kind }) => kind === "subquery" || kind === "udf")) return value;
      return reject("CANNOT_EVALUATE_EXPRESSION_IN_INLINE_TABLE", "VALUES takes only constants.", expression);
    });
  });
  const output = (rows[0] ?? []).map((_, index) => {
    const types = rows.map((row) => row[index].type);
    const type = commonTypeKeepingStrings(types);
    if (type !== undefined) return newAttribute(`col${index + 1}`, type);
    const names = [...new Set(types.map(typeSql))].join(", ");
    return reject("INCOMPATIBLE_TYPES_IN_INLINE_TABLE", `Column ${index + 1} has no common type: ${names}.`);
  });
  const cast = rows.map((row) => row.map((value, index) => coerce(value, output[index].type, context.catalog)));
  return makePlan({ kind: "values", rows: cast }, [], output);
}

function analyzeTableFunction(name: string, args: readonly Expression[], context: Context): Plan {
  if (name === "range") return analyzeRange(args, context);
  if (findFunction(name)?.kind === "generator") {
    return lateralView(
      { kind: "lateralView", generator: { kind: "call", name, args }, outer: false },
      ONE_ROW,
      context,
    );
  }
  const detail = `${quoted(name)} is not supported as a table. \`range\` and generators such as \`explode\` are.`;
  throw new AnalysisException("UNRESOLVABLE_TABLE_VALUED_FUNCTION", detail);
}

/** `range(end)` or `range(start, end, step, partitions)`. The number of partitions changes no row. */
function analyzeRange(args: readonly Expression[], context: Context): Plan {
  if (args.length < 1 || args.length > 4) {
    throw new AnalysisException("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "`range` takes from one to four arguments.");
  }
  const numbers = args.map((argument) => {
    const value = constantOf(coerce(resolve(argument, scopeOver([], context)), BIGINT, context.catalog));
    if (typeof value === "bigint") return value;
    throw pointAt(unsupported("`range` with anything but plain numbers"), argument.at);
  });
  const [start, end, step = 1n] = numbers.length === 1 ? [0n, ...numbers] : numbers;
  if (step === 0n) throw new AnalysisException("FAILED_FUNCTION_CALL", "The step of `range` cannot be 0.");
  return makePlan({ kind: "range", start, end, step }, [], [newAttribute("id", BIGINT)]);
}
