import {
  type Attribute,
  type Computed,
  contains,
  distinctAttributes,
  type Expression,
  idsOf,
  type Join,
  type JoinType,
  makePlan,
  newAttribute,
  outerAttributes,
  type Plan,
  pointAt,
  reference,
  type Typed,
  variesByRow,
} from "../tree/index.js";
import { AnalysisException, unsupported } from "../types/index.js";
import { computed, filter, kept, project, restrict } from "./build.js";
import { boundCandidates, matchName } from "./columns.js";
import { checkBoolean, checkRowWise, resolve } from "./expressions.js";
import { analyzeQuery } from "./queries.js";
import { hiddenColumns, provide, scopeOver } from "./reach.js";
import { type Context, quoted, type Scope, suggest } from "./scope.js";
import { checkNoCorrelatedScalar } from "./subqueries.js";
import { joined, typedCall } from "./typed.js";

export function analyzeJoin(join: Join, context: Context): Plan {
  const { type, lateral, using, on } = join;
  if (lateral && (using !== undefined || !["inner", "cross", "left"].includes(type))) {
    const errorClass = using === undefined ? "INVALID_LATERAL_JOIN_TYPE" : "UNSUPPORTED_FEATURE.LATERAL_JOIN_USING";
    throw new AnalysisException(errorClass, "LATERAL takes an inner, a left or a cross join, with ON.");
  }
  const left = analyzeQuery(join.left, context);
  const rightContext = lateral ? { ...context, outer: scopeOver([left], context) } : context;
  const right = apartFrom(left, analyzeQuery(join.right, rightContext));
  if (using !== undefined) return joinUsing(type, left, right, using, context);
  if (on === undefined) return joinOn(join, left, right, undefined, context);
  const scope = scopeOver([left, right], context);
  const condition = resolve(on, { ...scope, override: (expression) => resolveSelfEquality(expression, scope) });
  checkCondition(condition, on, [left, right]);
  return joinOn(join, left, right, condition, context);
}

function checkCondition(condition: Typed, on: Expression, inputs: readonly Plan[]): void {
  checkBoolean(checkRowWise(condition, "ON", on), on, "JOIN_CONDITION_IS_NOT_BOOLEAN_TYPE");
  checkNoCorrelatedScalar(condition, "ON", on);
  const sides = inputs.map((side) => idsOf(side.output));
  const usesBoth = (node: Typed): boolean =>
    node.kind === "subquery" && sides.every((ids) => node.outer.some(({ id }) => ids.has(id)));
  if (contains(condition, usesBoth)) {
    const errorClass = "UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.UNSUPPORTED_CORRELATED_EXPRESSION_IN_JOIN_CONDITION";
    throw pointAt(
      new AnalysisException(errorClass, "A subquery in ON cannot use both sides. Move it to WHERE."),
      on.at,
    );
  }
  if (variesByRow(condition)) {
    const detail = "The condition of a join cannot be random. Make it a column first.";
    throw pointAt(new AnalysisException("INVALID_NON_DETERMINISTIC_EXPRESSIONS", detail), on.at);
  }
}

/** The right side, with new ids for the columns that the left side has too. */
function apartFrom(left: Plan, right: Plan): Plan {
  const taken = idsOf([...left.output, ...hiddenColumns(left)]);
  if (![...right.output, ...hiddenColumns(right)].some(({ id }) => taken.has(id))) return right;
  const columns = right.output.map((column) => ({
    attribute: taken.has(column.id) ? newAttribute(column.name, column.type, column.qualifier) : column,
    expression: reference(column),
  }));
  return project(right, columns, { closed: true, renews: true });
}

/** In `df.join(df, df.col("k").equalTo(df.col("k")))`, Spark takes one `k` from each side. */
function resolveSelfEquality(expression: Expression, scope: Scope): Typed | undefined {
  if (expression.kind !== "call" || !["=", "<=>"].includes(expression.name)) return undefined;
  const [a, b] = expression.args;
  if (a.kind !== "bound" || b.kind !== "bound" || a.attribute.id !== b.attribute.id) return undefined;
  const sides = distinctAttributes([...boundCandidates(a, scope), ...boundCandidates(b, scope)]);
  return sides.length === 2 ? typedCall(expression.name, sides.map(reference), scope.context.catalog) : undefined;
}

function joinOn(
  { type, lateral }: Pick<Join, "type" | "lateral">,
  left: Plan,
  right: Plan,
  condition: Typed | undefined,
  context: Context,
): Plan {
  const hasUdf = (node: Typed): boolean => contains(node, ({ kind }) => kind === "udf");
  if (condition !== undefined && hasUdf(condition)) {
    if (type !== "inner" && type !== "cross") {
      throw unsupported(`A UDF in the condition of a ${type} join`, "Make it a column first.");
    }
    const plain = conjuncts(condition).filter((part) => !hasUdf(part));
    const before = plain.length === 0 ? undefined : joined("and", plain, context.catalog);
    const after = joined("and", conjuncts(condition).filter(hasUdf), context.catalog);
    return filter(joinOn({ type, lateral }, left, right, before, context), after);
  }
  const needed = [...(condition === undefined ? [] : [condition]), ...outerAttributes(right).map(reference)];
  const inputs = [provide(left, needed), provide(right, needed)];
  const outputOf = ([a, b]: Plan[]): Attribute[] => [
    ...a.output,
    ...(type === "semi" || type === "anti" ? [] : b.output),
  ];
  const details = { kind: "join", type: type === "cross" ? "inner" : type, condition, lateral } as const;
  return restrict(makePlan(details, inputs, outputOf(inputs)), outputOf([left, right]));
}

function conjuncts(node: Typed): Typed[] {
  return node.kind === "call" && node.resolved.definition.names[0] === "and" ? node.args.flatMap(conjuncts) : [node];
}

/** The keys come first, once each, and then the other columns of the left side and of the right. */
function joinUsing(
  type: JoinType,
  left: Plan,
  right: Plan,
  using: readonly string[] | "natural",
  context: Context,
): Plan {
  const { catalog } = context;
  // Even where names are otherwise free of case, Spark pairs only those that are spelled alike.
  const isShared = ({ name }: Attribute): boolean => right.output.some((other) => other.name === name);
  const names = using === "natural" ? [...new Set(left.output.filter(isShared).map(({ name }) => name))] : using;
  const lefts = names.map((name) => findKey(name, left, "left"));
  const rights = names.map((name) => findKey(name, right, "right"));
  const pairs = lefts.map((key, index) => [reference(key), reference(rights[index])]);
  const tests = pairs.map((pair) => typedCall("=", pair, catalog));
  const plan = joinOn({ type }, left, right, tests.length === 0 ? undefined : joined("and", tests, catalog), context);

  const keys = lefts.map((key, index): Computed => {
    if (type === "full") return computed(key.name, typedCall("coalesce", pairs[index], catalog));
    return kept(type === "right" ? rights[index] : key);
  });
  const keyIds = idsOf([...lefts, ...rights]);
  const shown = idsOf(keys.map(({ attribute }) => attribute));
  const hidden = plan.output.filter(({ id }) => keyIds.has(id) && !shown.has(id));
  return project(plan, [...keys, ...plan.output.filter(({ id }) => !keyIds.has(id)).map(kept)], { hidden });
}

function findKey(name: string, side: Plan, which: string): Attribute {
  const match = matchName([name], { attributes: side.output });
  const key = side.output.find(({ id }) => id === match?.attribute.id);
  if (key !== undefined) return key;
  const nearest = suggest(
    [name],
    side.output.map((column) => [column.name]),
  );
  const detail = `The ${which} side of the join has no column ${quoted(name)}.${nearest}`;
  throw new AnalysisException("UNRESOLVED_USING_COLUMN_FOR_JOIN", detail);
}
