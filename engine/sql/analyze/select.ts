/** One SELECT. Its steps run in this order: grouping, HAVING, generators, windows, the items, DISTINCT, ORDER BY. */

import {
  atPlace,
  attributesOf,
  contains,
  type Expression,
  expressionKey,
  idsOf,
  isAggregate,
  isGenerator,
  isWindowed,
  operandsOf,
  type Plan,
  pointAt,
  reference,
  type Select,
  type SortKey,
  type Typed,
  type TypedCall,
} from "../tree/index.js";
import { AnalysisException, BOOLEAN, SqlError } from "../types/index.js";
import { computed, filter, kept, project, restrict, sort } from "./build.js";
import { findColumn } from "./columns.js";
import { checkRowWise, checkSortKey, resolve, resolveSortKey } from "./expressions.js";
import { aggregate, type Grouping, resolveGrouping } from "./grouping.js";
import { computeItems, type Item, type Items, inlineItems, resolveItems, withoutAlias } from "./items.js";
import { scopeOver } from "./reach.js";
import { type Context, quoted, type Scope, sameName, withLayers } from "./scope.js";
import { distinct } from "./steps.js";
import { checkNoCorrelatedScalar } from "./subqueries.js";
import { coerce } from "./typed.js";

/** How each plan of aggregates was written. A filter or a sort on top of one may need further aggregates from it. */
export const groupedSelects = new WeakMap<Plan, { readonly select: Select; readonly input: Plan }>();

export function analyzeSelect(select: Select, input: Plan, context: Context): Plan {
  const rows: Scope = { ...scopeOver([input], context), windows: select.windows };
  const { grouping, scope, ...list } = resolveItemsAndKeys(select, rows);
  const having = select.having && resolveHaving(select.having, list.items, grouping, scope);
  const order = resolveOrder(select, list.items, scope);

  // A key of the order that needs more than the items becomes an item of its own, which is dropped at the end.
  const output = list.items.map(({ attribute }) => attribute);
  const shown = idsOf(output);
  const extra: Item[] = [];
  const keys = order.map((key) => {
    const usesOnlyItems = attributesOf([key.expression]).every(({ id }) => shown.has(id));
    if (usesOnlyItems && !contains(key.expression, isAggregate)) return key;
    extra.push({ ...computed("", key.expression), isSortKey: true });
    return { ...key, expression: reference(extra[extra.length - 1].attribute) };
  });

  const all = { items: [...list.items, ...extra], generators: list.generators };
  const isGrouped = grouping !== undefined || having !== undefined || hasAggregates(list);
  if (!isGrouped && hasAggregates(all)) {
    throw new AnalysisException("UNSUPPORTED_EXPR_FOR_OPERATOR", "ORDER BY cannot hold an aggregate without GROUP BY.");
  }
  let plan = isGrouped ? computeGroups(input, grouping ?? { keys: [] }, all, having) : computeItems(input, all);
  if (select.distinct) plan = distinct(plan);
  if (keys.length > 0) return sort(plan, keys, output);
  if (isGrouped && !select.distinct) groupedSelects.set(plan, { select, input });
  return plan;
}

function expressionsIn({ items, generators }: Items): Typed[] {
  return [...items.map(({ expression }) => expression), ...generators.map(({ call }) => call)];
}

function hasAggregates(list: Items): boolean {
  return expressionsIn(list).some((expression) => contains(expression, isAggregate));
}

function computeGroups(input: Plan, grouping: Grouping, list: Items, having?: Typed): Plan {
  const { plan, rewrite } = aggregate(input, grouping, [...expressionsIn(list), ...(having ? [having] : [])]);
  let groups = plan;
  if (having !== undefined) {
    // A subquery of HAVING may use aliases, which cannot be inlined into it.
    const used = idsOf(attributesOf([having]));
    const aliases = list.items
      .filter(({ attribute, isAliased }) => isAliased && used.has(attribute.id))
      .map(({ attribute, expression }) => ({ attribute, expression: rewrite(inlineItems(expression, list.items)) }));
    const withAliases = aliases.length === 0 ? plan : project(plan, [...plan.output.map(kept), ...aliases]);
    groups = restrict(filter(withAliases, rewrite(having, "clause")), plan.output);
  }
  return computeItems(groups, {
    items: list.items.map((item) => ({
      ...item,
      expression: atPlace(item.at, () => rewrite(item.expression, item.isSortKey ? "clause" : "item")),
    })),
    generators: list.generators.map(({ call, columns }) => ({ call: rewrite(call) as TypedCall, columns })),
  });
}

/** Keys may name items, and items may use `grouping` of the keys. With sets, the items are so resolved twice. */
function resolveItemsAndKeys(select: Select, rows: Scope): Items & { grouping?: Grouping; scope: Scope } {
  const { groupBy } = select;
  if (groupBy === undefined) return { ...resolveItems(select.items, rows), scope: rows };
  if (groupBy === "all") {
    const list = resolveItems(select.items, rows);
    const named = findColumn(["all"], rows);
    return { ...list, grouping: { keys: named === undefined ? inferKeys(list) : [named] }, scope: rows };
  }
  const hasSets = groupBy.some((element) => "members" in element);
  const list = resolveItems(select.items, hasSets ? { ...rows, groupingKeys: "not yet known" } : rows);
  const grouping = resolveGrouping(groupBy, (key) => resolveKey(key, select, list.items, rows));
  if (!hasSets) return { ...list, grouping, scope: rows };
  const scope = { ...rows, groupingKeys: grouping.keys };
  return { ...resolveItems(select.items, scope), grouping, scope };
}

function resolveKey(key: Expression, select: Select, items: readonly Item[], rows: Scope): Typed {
  const { fromSql } = select;
  const position = fromSql ? positionOf(key, items.length, "GROUP") : undefined;
  if (position !== undefined && select.items.some(({ kind }) => kind === "star")) {
    throw pointAt(
      new AnalysisException("STAR_GROUP_BY_POS", "With a star among the items, GROUP BY takes no position."),
      key.at,
    );
  }
  if (position !== undefined && contains(items[position].expression, isAggregate)) {
    throw pointAt(new AnalysisException("GROUP_BY_POS_AGGREGATE", `Item ${position + 1} is an aggregate.`), key.at);
  }
  const aliases = items.filter(({ isAliased }) => isAliased && fromSql).map(({ attribute }) => attribute);
  const typed =
    position === undefined
      ? resolve(withoutAlias(key), withLayers(rows, [], [{ attributes: aliases }]))
      : reference(items[position].attribute);
  for (const { id } of attributesOf([typed])) {
    const item = items.find(({ attribute }) => attribute.id === id);
    if (item !== undefined) atPlace(key.at, () => checkUsesNoAlias(item.expression, items));
  }
  return checkRowWise(inlineItems(typed, items), "GROUP BY", key);
}

function checkUsesNoAlias(key: Typed, items: readonly Item[]): void {
  const aliases = idsOf(items.filter(({ isAliased }) => isAliased).map(({ attribute }) => attribute));
  const used = attributesOf([key]).find(({ id }) => aliases.has(id));
  if (used === undefined) return;
  const detail = `GROUP BY cannot use an item that is computed from the alias ${quoted(used.name)}.`;
  throw new AnalysisException("UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_GROUP_BY", detail);
}

/** The index of the item that a whole number stands for. */
function positionOf(key: Expression, count: number, clause: "GROUP" | "ORDER"): number | undefined {
  if (key.kind !== "literal" || key.type.kind !== "int" || key.value === null) return undefined;
  const position = key.value as number;
  if (position >= 1 && position <= count) return position - 1;
  const detail = `${clause} BY ${position} names no item: there are ${count}.`;
  throw pointAt(new AnalysisException(`${clause}_BY_POS_OUT_OF_RANGE`, detail), key.at);
}

/** GROUP BY ALL groups by every item without an aggregate. */
function inferKeys({ items, generators }: Items): Typed[] {
  const generated = idsOf(generators.flatMap(({ columns }) => columns));
  const expressions = [
    ...items.filter(({ attribute }) => !generated.has(attribute.id)).map(({ expression }) => expression),
    ...generators.flatMap(({ call }) => call.args),
  ];
  const keys = expressions.filter((expression) => !contains(inlineItems(expression, items), isAggregate));
  for (const key of keys) checkUsesNoAlias(key, items);
  const usesRows = (node: Typed): boolean =>
    node.kind === "reference" || (!isAggregate(node) && operandsOf(node).some(usesRows));
  if (keys.length === 0 && expressions.some(usesRows)) {
    throw new AnalysisException("UNRESOLVED_ALL_IN_GROUP_BY", "GROUP BY ALL cannot infer the keys. Name them.");
  }
  return [...new Map(keys.map((key) => [expressionKey(key), checkRowWise(key, "GROUP BY")])).values()];
}

/** In HAVING, a name is a column inside an aggregate or a key. Elsewhere an alias goes first. */
function resolveHaving(having: Expression, items: readonly Item[], grouping: Grouping | undefined, rows: Scope): Typed {
  const aliases = items.map(({ attribute }) => attribute);
  const columns = rows.inputs[0].output;
  const hides = items.some((item) => item.isAliased && columns.some(({ name }) => sameName(name, item.attribute.name)));
  const keys = new Set(grouping?.keys.map(expressionKey));
  const overRows = (expression: Expression): Typed | undefined => {
    try {
      const typed = resolve(expression, rows);
      return isAggregate(typed) || keys.has(expressionKey(typed)) ? typed : undefined;
    } catch (error) {
      if (error instanceof SqlError) return undefined;
      throw error;
    }
  };
  const scope = { ...withLayers(rows, [{ attributes: aliases }]), override: hides ? overRows : undefined };
  const typed = inlineItems(resolve(having, scope), items);
  const condition = atPlace(having.at, () => coerce(typed, BOOLEAN, rows.context.catalog));
  if (contains(condition, needsOwnItem)) checkRowWise(condition, "HAVING", having);
  return condition;
}

function resolveOrder(
  { orderBy = [], distinct, fromSql }: Select,
  items: readonly Item[],
  rows: Scope,
): SortKey<Typed>[] {
  const shown = { attributes: items.map(({ attribute }) => attribute) };
  const scope = distinct ? { ...rows, layers: () => [shown] } : withLayers(rows, [{ ...shown, role: "sorted" }]);
  if ("descending" in orderBy) {
    const named = findColumn(["all"], scope);
    const all = named === undefined ? shown.attributes.map(reference) : [named];
    return all.map((expression) => checkSortKey({ ...orderBy, expression }));
  }
  return orderBy.map((written) => {
    const position = fromSql ? positionOf(written.expression, items.length, "ORDER") : undefined;
    if (position !== undefined) {
      return checkSortKey({ ...written, expression: reference(shown.attributes[position]) }, written.expression);
    }
    const key = resolveSortKey(written, scope);
    checkNoCorrelatedScalar(key.expression, "ORDER BY", written.expression);
    if (distinct || contains(key.expression, needsOwnItem))
      checkRowWise(key.expression, "ORDER BY", written.expression);
    return key;
  });
}

function needsOwnItem(node: Typed): boolean {
  return isWindowed(node) || isGenerator(node);
}
