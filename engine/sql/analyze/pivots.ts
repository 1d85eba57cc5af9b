/** PIVOT becomes aggregates with filters, and UNPIVOT a generator. */
import {
  atPlace,
  attributesOf,
  type Computed,
  constantOf,
  contains,
  type Expression,
  idsOf,
  isAggregate,
  mapOperands,
  newAttribute,
  type Pivot,
  type Plan,
  reference,
  type Typed,
  type Unpivot,
} from "../tree/index.js";
import { AnalysisException, INT, isNumeric, type SqlSettings, STRING, typeSql, valueText } from "../types/index.js";
import { computed, filter, generate, kept, project } from "./build.js";
import { checkRowWise, resolve, resolveAll } from "./expressions.js";
import { aggregate } from "./grouping.js";
import { resolveItems, withoutAlias } from "./items.js";
import { columnName } from "./names.js";
import { scopeOver } from "./reach.js";
import type { Context, Scope } from "./scope.js";
import { coerce, commonTypeKeepingStrings, joined, namedStruct, stringConstant, typedCall } from "./typed.js";

export function analyzePivot(pivot: Pivot, input: Plan, context: Context): Plan {
  const { catalog } = context;
  const scope = scopeOver([input], context);
  const columns = pivot.columns.map((column) => checkRowWise(resolve(column, scope), "PIVOT", column));
  const measures = resolveItems(pivot.aggregates, scope).items;
  if (!measures.every(({ expression }) => contains(expression, isAggregate))) {
    throw new AnalysisException("AGGREGATE_EXPRESSION_REQUIRED_FOR_PIVOT", "A pivot needs aggregates, such as sum(x).");
  }
  const used = idsOf(attributesOf([...columns, ...measures.map(({ expression }) => expression)]));
  const keys = pivot.groupBy
    ? resolveItems(pivot.groupBy, scope).items
    : input.output.filter(({ id }) => !used.has(id)).map(kept);

  // Spark has two plans for a pivot. That for numbers gives NULL where no row has the value, even for a count.
  const areNumbers = measures.every(({ attribute: { type } }) => isNumeric(type) || type.kind === "boolean");
  const cells = pivot.values.flatMap((value) => {
    const { name, matches } = atPlace(value.at, () => resolvePivotValue(value, columns, scope));
    return measures.map(({ attribute, expression }) => {
      const cell = overMatchingRows(expression, matches, !areNumbers, catalog);
      const label = measures.length === 1 ? name : `${name}_${attribute.name}`;
      return computed(label, areNumbers ? ifAnyRow(matches, cell, catalog) : cell);
    });
  });
  const all = [...keys, ...cells];
  const expressionsOf = (list: readonly Computed[]): Typed[] => list.map(({ expression }) => expression);
  const { plan, rewrite } = aggregate(input, { keys: expressionsOf(keys) }, expressionsOf(all));
  return project(
    plan,
    all.map(({ attribute, expression }) => ({ attribute, expression: rewrite(expression) })),
  );
}

function resolvePivotValue(
  value: Expression,
  columns: readonly Typed[],
  scope: Scope,
): { name: string; matches: Typed } {
  const { catalog } = scope.context;
  const bare = withoutAlias(value);
  const parts = resolveAll(columns.length > 1 && bare.kind === "call" ? bare.args : [bare], scope);
  if (parts.length !== columns.length) {
    throw new AnalysisException("PIVOT_VALUE_DATA_TYPE_MISMATCH", `A value must have ${columns.length} parts.`);
  }
  const texts = parts.map((part) => {
    const constant = constantOf(part);
    if (constant !== undefined) return valueText(constant, part.type, catalog.timeZone);
    throw new AnalysisException("NON_LITERAL_PIVOT_VALUES", "The values of a pivot must be literals.");
  });
  const tests = columns.map((column, index) =>
    typedCall("<=>", [column, coerce(parts[index], column.type, catalog)], catalog),
  );
  const text = texts.length === 1 ? texts[0] : `{${texts.join(", ")}}`;
  return { name: value.kind === "alias" ? value.names[0] : text, matches: joined("and", tests, catalog) };
}

function overMatchingRows(node: Typed, matches: Typed, skipsNulls: boolean, settings: SqlSettings): Typed {
  if (node.kind !== "call" || !isAggregate(node)) {
    return mapOperands(node, (operand) => overMatchingRows(operand, matches, skipsNulls, settings));
  }
  const [name] = node.resolved.definition.names;
  const takesEnd = skipsNulls && (name === "first" || name === "last");
  const call = takesEnd ? typedCall(name, node.args.slice(0, 1), settings, { ignoreNulls: true }) : node;
  return { ...call, filter: node.filter === undefined ? matches : joined("and", [matches, node.filter], settings) };
}

function ifAnyRow(matches: Typed, value: Typed, settings: SqlSettings): Typed {
  const number = (constant: number): Typed => ({ kind: "literal", type: INT, value: constant });
  const rows = { ...typedCall("count", [number(1)], settings), filter: matches };
  return typedCall("case", [typedCall(">", [rows, number(0)], settings), value], settings);
}

export function analyzeUnpivot(unpivot: Unpivot, input: Plan, context: Context): Plan {
  const { catalog } = context;
  const scope = scopeOver([input], context);
  const others = (used: readonly Typed[]): Computed[] => {
    const ids = idsOf(attributesOf(used));
    return input.output.filter(({ id }) => !ids.has(id)).map(kept);
  };
  const given = unpivot.ids && resolveItems(unpivot.ids, scope).items;
  const groups =
    unpivot.groups?.map(({ columns, label }) => ({ values: resolveAll(columns, scope), label })) ??
    others(given?.map(({ expression }) => expression) ?? []).map((one) => ({
      values: [one.expression],
      label: undefined,
    }));
  const ids = given ?? others(groups.flatMap(({ values }) => values));
  if (groups.length === 0) {
    throw new AnalysisException("UNPIVOT_REQUIRES_VALUE_COLUMNS", "There is no column to unpivot.");
  }
  if (groups.some(({ values }) => values.length !== unpivot.valueColumns.length)) {
    const detail = `Each group of columns to unpivot must have ${unpivot.valueColumns.length}.`;
    throw new AnalysisException("UNPIVOT_VALUE_SIZE_MISMATCH", detail);
  }

  const valueColumns = unpivot.valueColumns.map((name, index) => {
    const types = groups.map(({ values }) => checkRowWise(values[index], "UNPIVOT").type);
    const common = commonTypeKeepingStrings(types);
    if (common !== undefined) return newAttribute(name, common);
    const detail = `The columns to unpivot have no common type: ${[...new Set(types.map(typeSql))].join(", ")}.`;
    throw new AnalysisException("UNPIVOT_VALUE_DATA_TYPE_MISMATCH", detail);
  });
  const rows = groups.map(({ values, label }) => {
    const text = stringConstant(label ?? values.map((value) => columnName(value, catalog)).join("_"));
    const fields = values.map(
      (value, index) => [`v${index}`, coerce(value, valueColumns[index].type, catalog)] as const,
    );
    return namedStruct([["label", text], ...fields], catalog);
  });
  const added = [newAttribute(unpivot.labelColumn, STRING), ...valueColumns];
  const all = generate(input, typedCall("inline", [typedCall("array", rows, catalog)], catalog), false, added);
  const tests = valueColumns.map((column) => typedCall("isnotnull", [reference(column)], catalog));
  const plan = unpivot.keepNulls ? all : filter(all, joined("or", tests, catalog));
  return project(plan, [...ids, ...added.map(kept)], { closed: true });
}
