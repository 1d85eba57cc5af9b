/**
 * Columns that a plan does not give, but that a step on top of it may still name. `df.select("a").orderBy("b")` sorts
 * by a column that was dropped, and `SELECT r.k FROM l JOIN r USING (k)` names a key that the join hid.
 */
import {
  type Attribute,
  attributesOf,
  distinctAttributes,
  idsOf,
  makePlan,
  memoize,
  type Plan,
  reference,
  type Typed,
} from "../tree/index.js";
import type { Context, Layer, Scope } from "./scope.js";

/** The scope of an expression over the rows of `inputs`. With `dropped`, it reaches the columns of earlier steps. */
export function scopeOver(inputs: readonly Plan[], context: Context, dropped = false): Scope {
  function* layers(): Iterable<Layer> {
    yield { attributes: inputs.length === 1 ? inputs[0].output : inputs.flatMap((input) => input.output) };
    yield { attributes: inputs.flatMap(hiddenColumns), role: "hidden" };
    for (let plan = inputs[0]; dropped && passesColumns(plan); plan = plan.inputs[0]) {
      yield { attributes: plan.inputs[0].output };
    }
  }
  return { context, inputs, layers };
}

/** Whether the plan could give one more column of its input without a change to its rows. */
function passesColumns(plan: Plan): boolean {
  if (plan.kind === "project") return !plan.closed;
  if (plan.kind === "distinct") return plan.keys !== undefined;
  return ["filter", "sort", "limit", "sample", "window", "generate", "udf"].includes(plan.kind);
}

export const hiddenColumns: (plan: Plan) => readonly Attribute[] = memoize((plan) => {
  if (plan.kind === "join") return visibleInputs(plan).flatMap(hiddenColumns);
  if (!passesColumns(plan)) return [];
  return [...((plan.kind === "project" && plan.hidden) || []), ...hiddenColumns(plan.inputs[0])];
});

/** A semi or an anti join gives nothing of its right side. */
export function visibleInputs(plan: Plan): readonly Plan[] {
  const isLeftOnly = plan.kind !== "join" || plan.type === "semi" || plan.type === "anti";
  return isLeftOnly ? plan.inputs.slice(0, 1) : plan.inputs;
}

/** The plan with whatever further columns the expressions need of it. */
export function provide(plan: Plan, expressions: readonly Typed[]): Plan {
  return expose(plan, distinctAttributes(attributesOf(expressions)));
}

function expose(plan: Plan, needed: readonly Attribute[]): Plan {
  const present = idsOf(plan.output);
  const missing = needed.filter(({ id }) => !present.has(id));
  if (missing.length === 0) return plan;
  if (plan.kind === "join") {
    const hidden = idsOf(hiddenColumns(plan));
    const wanted = missing.filter(({ id }) => hidden.has(id));
    const inputs = plan.inputs.map((input) => expose(input, wanted));
    if (wanted.length === 0) return plan;
    const output = inputs.slice(0, visibleInputs(plan).length).flatMap((input) => input.output);
    return makePlan(plan, inputs, output);
  }
  if (!passesColumns(plan)) return plan;

  const input = expose(plan.inputs[0], missing);
  const available = idsOf(input.output);
  // What is not found below belongs to an enclosing query.
  const found = missing.filter(({ id }) => available.has(id));
  if (found.length === 0) return plan;
  if (plan.kind === "project") {
    const expressions = [...plan.expressions, ...found.map(reference)];
    return makePlan({ ...plan, expressions }, [input], [...plan.output, ...found]);
  }
  const before = plan.inputs[0].output;
  const output = [...input.output, ...plan.output.slice(before.length)];
  if (plan.kind !== "udf") return makePlan(plan, [input], output);
  const moved = (position: number): number => input.output.findIndex(({ id }) => id === before[position].id);
  return makePlan(
    { ...plan, calls: plan.calls.map(({ udf, args }) => ({ udf, args: args.map(moved) })) },
    [input],
    output,
  );
}
