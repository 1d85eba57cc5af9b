/** The steps that take one input. */
import { randomInt } from "node:crypto";
import {
  type Attribute,
  alias,
  constantOf,
  type Expression,
  isGenerator,
  type LateralView,
  makePlan,
  newAttribute,
  type Plan,
  pointAt,
  reference,
  type Select,
  type SortKey,
  type Step,
} from "../tree/index.js";
import { AnalysisException, containsType, SqlError, unsupported } from "../types/index.js";
import { computed, filter, generate, kept, project, sort } from "./build.js";
import { boundCandidates, findColumn } from "./columns.js";
import { checkBoolean, checkRowWise, resolve, resolveSortKey } from "./expressions.js";
import { generatedColumns } from "./items.js";
import { analyzePivot, analyzeUnpivot } from "./pivots.js";
import { scopeOver } from "./reach.js";
import { type Context, quoted, sameName, unresolvedColumn } from "./scope.js";
import { analyzeSelect, groupedSelects } from "./select.js";

export function analyzeStep(step: Step, input: Plan, context: Context): Plan {
  switch (step.kind) {
    case "alias":
      if (step.columns !== undefined) return renew(input, step.name ? [step.name] : undefined, step.columns);
      return qualify(input, step.name);
    case "filter":
      return orOverGroups(input, { having: step.condition }, context, () =>
        analyzeFilter(step.condition, input, context),
      );
    case "sort":
      return orOverGroups(input, { orderBy: step.keys }, context, () => analyzeSort(step.keys, input, context));
    case "withColumns":
      return withColumns(step.columns, input, context);
    case "rename":
      return step.names.reduce((plan, [from, to]) => rename(plan, from, to), input);
    case "drop":
      return drop(step.columns, input, context);
    case "limit":
      return makePlan(
        { kind: "limit", count: rowCount(step.count, "LIMIT", context), offset: 0 },
        [input],
        input.output,
      );
    case "offset":
      return makePlan({ kind: "limit", offset: rowCount(step.count, "OFFSET", context) }, [input], input.output);
    case "distinct":
      return distinct(input, step.columns);
    case "sample": {
      const { from, to, seed = randomInt(2 ** 47) } = step;
      if (!(from >= 0 && from <= to && to <= 1 + 1e-6)) {
        throw new AnalysisException("INVALID_FRACTION_OF_SAMPLE", "The share of a sample must lie between 0 and 1.");
      }
      return makePlan({ kind: "sample", from, to, seed: Math.trunc(seed) }, [input], input.output);
    }
    case "lateralView":
      return lateralView(step, input, context);
    case "pivot":
      return analyzePivot(step, input, context);
    case "unpivot":
      return analyzeUnpivot(step, input, context);
  }
}

/** The same columns under a table's name. They keep their ids, so `df.col` still finds them. */
function qualify(input: Plan, name: string | undefined): Plan {
  const qualifier = name ? [name] : undefined;
  const columns = input.output.map((attribute) => kept({ ...attribute, qualifier }));
  return project(input, columns, { closed: true });
}

/** The same rows as columns with new ids, as each mention of a table needs. */
export function renew(input: Plan, qualifier?: readonly string[], names?: readonly string[]): Plan {
  if (names !== undefined && names.length !== input.output.length) {
    const detail = `There are ${input.output.length} columns, and ${names.length} names for them.`;
    const errorClass =
      input.kind === "values" ? "INVALID_INLINE_TABLE.NUM_COLUMNS_MISMATCH" : "ASSIGNMENT_ARITY_MISMATCH";
    throw new AnalysisException(errorClass, detail);
  }
  const columns = input.output.map((column, index) => ({
    attribute: newAttribute(names?.[index] ?? column.name, column.type, qualifier),
    expression: reference(column),
  }));
  return project(input, columns, { closed: true });
}

/** A filter or a sort that cannot stand on top of a grouping, such as `filter("count(*) > 1")`, joins it. */
function orOverGroups(input: Plan, clause: Partial<Select>, context: Context, onTop: () => Plan): Plan {
  const grouped = groupedSelects.get(input);
  try {
    return onTop();
  } catch (error) {
    if (grouped === undefined || grouped.select.having !== undefined || !(error instanceof SqlError)) throw error;
    try {
      return analyzeSelect({ ...grouped.select, ...clause }, grouped.input, context);
    } catch {
      throw error;
    }
  }
}

function analyzeFilter(condition: Expression, input: Plan, context: Context): Plan {
  const typed = resolve(condition, scopeOver([input], context, true));
  return filter(input, checkBoolean(checkRowWise(typed, "WHERE", condition), condition));
}

function analyzeSort(written: readonly SortKey[], input: Plan, context: Context): Plan {
  const scope = scopeOver([input], context, true);
  const keys = written.map((key) => resolveSortKey(key, scope));

  for (const [index, key] of keys.entries()) checkRowWise(key.expression, "ORDER BY", written[index].expression);
  return keys.length === 0 ? input : sort(input, keys);
}

function withColumns(columns: readonly (readonly [string, Expression])[], input: Plan, context: Context): Plan {
  const values = new Map(columns.map(([name, value]) => [name.toLowerCase(), alias(value, name)]));
  if (values.size < columns.length)
    throw new AnalysisException("COLUMN_ALREADY_EXISTS", "Two new columns have one name.");
  const replaced = input.output.map(
    (attribute): Expression => values.get(attribute.name.toLowerCase()) ?? { kind: "bound", plan: input, attribute },
  );
  const added = [...values.values()].filter((value) => !replaced.includes(value));
  return analyzeSelect({ kind: "select", items: [...replaced, ...added] }, input, context);
}

function rename(input: Plan, from: string, to: string): Plan {
  if (!input.output.some(({ name }) => sameName(name, from))) return input;
  const columns = input.output.map((one) => (sameName(one.name, from) ? computed(to, reference(one)) : kept(one)));
  return project(input, columns);
}

function drop(columns: readonly (string | Expression)[], input: Plan, context: Context): Plan {
  const scope = scopeOver([input], context);
  const dropped = columns.flatMap((column): readonly Attribute[] => {
    if (typeof column === "string") return input.output.filter(({ name }) => sameName(name, column));
    if (column.kind === "bound" && boundCandidates(column, scope).length === 0) return [];
    if (column.kind === "column" && findColumn(column.parts, scope) === undefined) return [];
    const typed = resolve(column, scope);
    return typed.kind === "reference" ? [typed.attribute] : [];
  });
  const remaining = input.output.filter((column) => !dropped.some(({ id }) => id === column.id));
  return remaining.length === input.output.length ? input : project(input, remaining.map(kept));
}

function rowCount(count: Expression, clause: string, context: Context): number {
  const typed = resolve(count, scopeOver([], { ...context, outer: undefined }));
  const value = constantOf(typed);
  const reject = (subclass: string, detail: string): never => {
    throw pointAt(new AnalysisException(`INVALID_LIMIT_LIKE_EXPRESSION.${subclass}`, `${clause} ${detail}.`), count.at);
  };
  if (typed.type.kind !== "int") reject("DATA_TYPE", "takes an INT");
  if (value === undefined) throw pointAt(unsupported(`${clause} with anything but a plain constant`), count.at);
  if (value === null) reject("IS_NULL", "cannot be NULL");
  if ((value as number) < 0) reject("IS_NEGATIVE", "cannot be negative");
  return value as number;
}

export function distinct(input: Plan, names?: readonly string[]): Plan {
  const keys = names?.flatMap((name) => {
    const matching = input.output.filter((column) => sameName(column.name, name));
    if (matching.length > 0) return matching;
    throw new AnalysisException("UNRESOLVED_COLUMN_AMONG_FIELD_NAMES", unresolvedColumn([name], input.output).detail);
  });
  checkComparable(keys ?? input.output);
  return makePlan({ kind: "distinct", keys: keys?.map(reference) }, [input], input.output);
}

export function checkComparable(columns: readonly Attribute[]): void {
  const map = columns.find(({ type }) => containsType(type, ({ kind }) => kind === "map"));
  if (map === undefined) return;
  const detail = `DISTINCT and set operations cannot compare maps, and ${quoted(map.name)} holds one.`;
  throw new AnalysisException("UNSUPPORTED_FEATURE.SET_OPERATION_ON_MAP_TYPE", detail);
}

export function lateralView({ generator, outer, name, columns }: LateralView, input: Plan, context: Context): Plan {
  const call = resolve(generator, scopeOver([input], context));
  if (!isGenerator(call)) {
    const detail = "Only a generator, such as `explode`, can stand here.";
    throw new AnalysisException("UNSUPPORTED_GENERATOR.NOT_GENERATOR", detail);
  }
  for (const argument of call.args) checkRowWise(argument, "LATERAL VIEW", generator);
  return generate(input, call, outer, generatedColumns(call, columns, name === undefined ? undefined : [name]));
}
