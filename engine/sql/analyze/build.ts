/** Makes plans from typed expressions. A call of a UDF moves into a plan of its own, below the one that uses it. */
import {
  type Attribute,
  type Computed,
  contains,
  expressionKey,
  findAll,
  makePlan,
  mapOperands,
  newAttribute,
  operandsOf,
  outerAttributes,
  type Plan,
  reference,
  type SortKey,
  type Typed,
  type TypedCall,
  type TypedUdfCall,
} from "../tree/index.js";
import { type DataType, type SqlSettings, sameType, unsupported } from "../types/index.js";
import { provide } from "./reach.js";
import { coerce } from "./typed.js";

export const ONE_ROW: Plan = makePlan({ kind: "values", rows: [[]] }, [], []);

export function kept(attribute: Attribute): Computed {
  return { attribute, expression: reference(attribute) };
}

export function computed(name: string, expression: Typed): Computed {
  return { attribute: newAttribute(name, expression.type), expression };
}

interface ProjectOptions {
  readonly hidden?: readonly Attribute[];
  readonly closed?: boolean;
  readonly renews?: boolean;
}

export function project(plan: Plan, columns: readonly Computed[], options: ProjectOptions = {}): Plan {
  const { input, expressions } = prepare(
    plan,
    columns.map(({ expression }) => expression),
  );
  const output = columns.map(({ attribute }) => attribute);
  return makePlan({ kind: "project", expressions, ...options }, [input], output);
}

/** The plan with exactly these of its columns. */
export function restrict(plan: Plan, output: readonly Attribute[]): Plan {
  const isSame = plan.output.length === output.length && output.every((column, index) => column === plan.output[index]);
  return isSame ? plan : project(plan, output.map(kept));
}

export function castColumns(plan: Plan, types: readonly DataType[], settings: SqlSettings): Plan {
  if (plan.output.every(({ type }, index) => sameType(type, types[index]))) return plan;
  const columns = plan.output.map((column, index) =>
    sameType(column.type, types[index])
      ? kept(column)
      : computed(column.name, coerce(reference(column), types[index], settings)),
  );
  return project(plan, columns);
}

export function filter(plan: Plan, condition: Typed): Plan {
  const { input, expressions } = prepare(plan, [condition]);
  return restrict(makePlan({ kind: "filter", condition: expressions[0] }, [input], input.output), plan.output);
}

export function sort(plan: Plan, order: readonly SortKey<Typed>[], output = plan.output): Plan {
  const { input, expressions } = prepare(
    plan,
    order.map((key) => key.expression),
  );
  const keys = order.map((key, index) => ({ ...key, expression: expressions[index] }));
  return restrict(makePlan({ kind: "sort", keys }, [input], input.output), output);
}

export function generate(plan: Plan, call: TypedCall, outer: boolean, columns: readonly Attribute[]): Plan {
  const { input, expressions } = prepare(plan, [call]);
  const generator = expressions[0] as TypedCall;
  const details = { kind: "generate", generator, outer: outer || call.resolved.definition.outer === true } as const;
  return restrict(makePlan(details, [input], [...input.output, ...columns]), [...plan.output, ...columns]);
}

interface Prepared {
  /** It may have more columns than the plan that was given. */
  readonly input: Plan;
  readonly expressions: readonly Typed[];
}

/** Makes `plan` give all that the expressions need: its hidden and dropped columns, and the results of UDFs. */
export function prepare(plan: Plan, expressions: readonly Typed[]): Prepared {
  const isUdf = (node: Typed): boolean => node.kind === "udf";
  return extract({ input: provide(plan, expressions), expressions }, isUdf, (input, calls, results) => {
    const args = calls.flatMap((call) => (call as TypedUdfCall).args).map((argument) => computed("", argument));
    const below = project(input, [...input.output.map(kept), ...args]);
    if (outerAttributes(below).length > 0) throw unsupported("A UDF in a correlated subquery");
    let position = input.output.length;
    const placed = (calls as TypedUdfCall[]).map((call) => ({ udf: call.udf, args: call.args.map(() => position++) }));
    return makePlan({ kind: "udf", calls: placed }, [below], [...below.output, ...results]);
  });
}

/**
 * Moves the parts of the expressions that pass `test` into plans that `add` makes, innermost first. Each such plan
 * gives the columns of its input and `results`. Equal parts are computed once.
 */
export function extract(
  start: Prepared,
  test: (node: Typed) => boolean,
  add: (input: Plan, parts: readonly Typed[], results: readonly Attribute[]) => Plan,
): Prepared {
  const isInnermost = (node: Typed): boolean => test(node) && !operandsOf(node).some((inner) => contains(inner, test));
  let { input, expressions } = start;
  for (let found = findAll(expressions, isInnermost); found.length > 0; found = findAll(expressions, isInnermost)) {
    const parts = new Map(found.map((part) => [expressionKey(part), computed("", part)]));
    const replace = (node: Typed): Typed => {
      const part = test(node) ? parts.get(expressionKey(node)) : undefined;
      return part === undefined ? mapOperands(node, replace) : reference(part.attribute);
    };
    const columns = [...parts.values()];
    input = add(
      input,
      columns.map(({ expression }) => expression),
      columns.map(({ attribute }) => attribute),
    );
    expressions = expressions.map(replace);
  }
  return { input, expressions };
}
