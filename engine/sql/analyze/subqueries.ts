/** Scalar, EXISTS and IN subqueries. */
import {
  contains,
  type Expression,
  outerAttributes,
  type Plan,
  pointAt,
  type Subquery,
  type Typed,
} from "../tree/index.js";
import { AnalysisException, BOOLEAN, commonType, type DataType, isOrderable, typeSql } from "../types/index.js";
import { castColumns } from "./build.js";
import { resolveAll } from "./expressions.js";
import { expressionName } from "./names.js";
import { analyzeQuery } from "./queries.js";
import type { Scope } from "./scope.js";
import { coerce } from "./typed.js";

export function resolveSubquery({ form, query, values }: Subquery, scope: Scope): Typed {
  const plan = analyzeQuery(query, { ...scope.context, outer: seenFromInside(scope) });
  const subquery = { kind: "subquery", form, plan, values: [], outer: outerAttributes(plan) } as const;
  if (form === "exists") return { ...subquery, type: BOOLEAN };
  if (form === "in") return { ...subquery, type: BOOLEAN, ...compareWith(resolveAll(values, scope), plan, scope) };
  if (plan.output.length === 1) return { ...subquery, type: plan.output[0].type };
  const errorClass = "INVALID_SUBQUERY_EXPRESSION.SCALAR_SUBQUERY_RETURN_MORE_THAN_ONE_OUTPUT_COLUMN";
  throw new AnalysisException(
    errorClass,
    `A scalar subquery must give one column, and this gives ${plan.output.length}.`,
  );
}

/** Spark allows a correlated scalar subquery only in filters, aggregates and items. */
export function checkNoCorrelatedScalar(node: Typed, clause: string, written: Expression): void {
  if (!contains(node, (inner) => inner.kind === "subquery" && inner.form === "scalar" && inner.outer.length > 0))
    return;
  const errorClass = "UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.UNSUPPORTED_CORRELATED_SCALAR_SUBQUERY";
  const detail = `${clause} cannot hold a correlated scalar subquery. Make it a column first.`;
  throw pointAt(new AnalysisException(errorClass, detail), written.at);
}

/** A subquery sees the columns around it, but not the aliases or the parameters of lambdas. */
function seenFromInside(scope: Scope): Scope {
  return {
    ...scope,
    *layers() {
      for (const layer of scope.layers()) if (layer.role !== "lateral" && layer.role !== "lambda") yield layer;
    },
  };
}

/** Both sides of IN, cast to the types in which they are compared. */
function compareWith(values: readonly Typed[], plan: Plan, scope: Scope): { values: Typed[]; plan: Plan } {
  const { catalog } = scope.context;
  if (values.length !== plan.output.length) {
    const detail = `IN has ${values.length} values on its left, and its subquery has ${plan.output.length} columns.`;
    throw new AnalysisException("DATATYPE_MISMATCH.IN_SUBQUERY_LENGTH_MISMATCH", detail);
  }
  const types = values.map(({ type }, index): DataType => {
    const other = plan.output[index].type;
    const common = commonType([type, other]);
    if (common !== undefined && isOrderable(common)) return common;
    const subclass = common === undefined ? "IN_SUBQUERY_DATA_TYPE_MISMATCH" : "INVALID_ORDERING_TYPE";
    throw new AnalysisException(
      `DATATYPE_MISMATCH.${subclass}`,
      `IN cannot compare ${typeSql(type)} with ${typeSql(other)}.`,
    );
  });
  return {
    values: values.map((value, index) => ({
      ...coerce(value, types[index], catalog),
      label: expressionName(value, catalog),
    })),
    plan: castColumns(plan, types, catalog),
  };
}
