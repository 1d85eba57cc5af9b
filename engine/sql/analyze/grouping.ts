/** GROUP BY: its keys and sets, and the plan that computes the aggregates. */
import {
  attributesOf,
  type Computed,
  constantOf,
  type Expression,
  expressionKey,
  findAll,
  type GroupingElement,
  idsOf,
  isAggregate,
  makePlan,
  mapOperands,
  type Plan,
  reference,
  type Typed,
} from "../tree/index.js";
import { AnalysisException, containsType, unsupported } from "../types/index.js";
import { computed, kept, prepare } from "./build.js";
import { hiddenColumns } from "./reach.js";
import { quoted } from "./scope.js";

export interface Grouping {
  readonly keys: readonly Typed[];
  /** For ROLLUP, CUBE and GROUPING SETS, the positions of the keys of each set. */
  readonly sets?: readonly (readonly number[])[];
}

export const MAX_GROUPING_SETS = 4096;

export function resolveGrouping(
  elements: readonly GroupingElement[],
  resolveKey: (key: Expression) => Typed,
): Grouping {
  const keys: Typed[] = [];
  const positions = new Map<string, number>();
  const positionOf = (written: Expression): number => {
    const key = resolveKey(written);
    if (!positions.has(expressionKey(key))) positions.set(expressionKey(key), keys.push(key) - 1);
    return positions.get(expressionKey(key)) as number;
  };

  /** Every set of the first element with every set of the second, and so on. */
  const product = (factors: readonly number[][][]): number[][] =>
    factors.reduce(
      (sets, factor) => {
        if (sets.length * factor.length > MAX_GROUPING_SETS)
          throw unsupported(`More than ${MAX_GROUPING_SETS} grouping sets`);
        return sets.flatMap((set) => factor.map((more) => [...new Set([...set, ...more])]));
      },
      [[]],
    );

  function setsOf(element: GroupingElement): number[][] {
    if (!("members" in element)) return [[positionOf(element)]];
    if (element.kind === "sets") {
      element.keys?.forEach(positionOf);
      return element.members.flatMap((member) => product(member.map(setsOf)));
    }
    const members = element.members.map((member) => member.map(positionOf));
    if (element.kind === "cube") return product(members.map((member) => [member, []]));
    return [...members.map((_, dropped) => members.slice(0, members.length - dropped).flat()), []];
  }

  const sets = product(elements.map(setsOf));
  return { keys, sets: elements.some((element) => "members" in element) ? sets : undefined };
}

export interface Aggregated {
  readonly plan: Plan;
  /** The same value in terms of the keys and aggregates. It rejects a column that is neither. */
  rewrite(expression: Typed, place?: "item" | "clause"): Typed;
}

/** Groups `plan`, and computes every aggregate that stands in `expressions`. */
export function aggregate(plan: Plan, { keys, sets }: Grouping, expressions: readonly Typed[]): Aggregated {
  if (keys.some(({ type }) => containsType(type, ({ kind }) => kind === "map" || kind === "interval"))) {
    throw unsupported("Grouping by a map or a calendar interval");
  }
  const calls = [...new Map(findAll(expressions, isAggregate).map((call) => [expressionKey(call), call])).values()];
  // A key that is a column keeps its id, since correlated subqueries and the columns of frames know it by that.
  const columns: Computed[] = [
    ...keys.map((key) => (key.kind === "reference" ? kept(key.attribute) : computed("", key))),
    ...calls.map((call) => computed("", call)),
  ];
  const ungrouped = idsOf([...plan.output, ...hiddenColumns(plan)]);
  const { input, expressions: prepared } = prepare(plan, [...keys, ...calls]);
  checkOwnColumns(calls, ungrouped);
  const details = { keys: prepared.slice(0, keys.length), sets, aggregates: prepared.slice(keys.length) };
  const output = columns.map(({ attribute }) => attribute);

  const results = new Map(columns.map(({ attribute, expression }) => [expressionKey(expression), attribute]));
  const grouped = idsOf(output);
  const rewrite = (node: Typed, place = "item", isWhole = true): Typed => {
    // A constant that is also a key stays a constant, as `round(x, 1)` needs, unless a set may leave it out.
    const staysConstant = constantOf(node) !== undefined && !(isWhole && sets !== undefined);
    const result = staysConstant ? undefined : results.get(expressionKey(node));
    if (result !== undefined) return reference(result);
    if (
      node.kind === "subquery" &&
      node.form === "scalar" &&
      place === "item" &&
      node.outer.some(({ id }) => ungrouped.has(id))
    ) {
      const detail = "With GROUP BY, a correlated scalar subquery must be a key or stand inside an aggregate.";
      throw new AnalysisException("SCALAR_SUBQUERY_IS_IN_GROUP_BY_OR_AGGREGATE_FUNCTION", detail);
    }
    const used = node.kind === "reference" ? [node.attribute] : node.kind === "subquery" ? node.outer : [];
    const stray = used.find(({ id }) => ungrouped.has(id) && !grouped.has(id));
    if (stray === undefined) return mapOperands(node, (operand) => rewrite(operand, place, false));
    const inItem = keys.length > 0 ? "MISSING_AGGREGATION" : "MISSING_GROUP_BY";
    throw notAggregated(stray.name, place === "item" ? inItem : "UNRESOLVED_COLUMN.WITH_SUGGESTION");
  };
  return { plan: makePlan({ kind: "aggregate", ...details }, [input], output), rewrite };
}

/** ORDER BY takes a name as an alias first, even inside an aggregate. */
function checkOwnColumns(calls: readonly Typed[], own: ReadonlySet<number>): void {
  const foreign = attributesOf(calls).find(({ id }) => !own.has(id));
  if (foreign === undefined) return;
  const detail = `${quoted(foreign.name)} is an alias here, which cannot be aggregated. Give the item another name.`;
  throw new AnalysisException("MISSING_ATTRIBUTES.RESOLVED_ATTRIBUTE_APPEAR_IN_OPERATION", detail);
}

function notAggregated(name: string, errorClass: string): AnalysisException {
  const remedy = `Add it to GROUP BY, or use any_value(${name}) if any value of the group will do.`;
  const detail = `${quoted(name)} is neither aggregated nor a key of the grouping. ${remedy}`;
  return new AnalysisException(errorClass, detail);
}
