/** Making and visiting analyzed plans and expressions. */
import { type DataType, unsupported, type Value } from "../types/index.js";
import type { Attribute, Plan, PlanDetails, Reference, Typed, TypedCall, TypedWindow } from "./resolved.js";

/** The most steps between a plan and its leaves. Plans are visited by recursion, and this keeps within the stack. */
export const MAX_PLAN_DEPTH = 1500;

let nextId = 0;

export function newAttribute(name: string, type: DataType, qualifier?: readonly string[]): Attribute {
  return { id: nextId++, name, type, qualifier };
}

export function reference(attribute: Attribute): Reference {
  return { kind: "reference", type: attribute.type, attribute };
}

export function makePlan(details: PlanDetails, inputs: readonly Plan[], output: readonly Attribute[]): Plan {
  const below = [...inputs, ...subqueriesOf(details)];
  const depth = 1 + below.reduce((deepest, plan) => Math.max(deepest, plan.depth), 0);
  if (depth > MAX_PLAN_DEPTH) {
    const remedy = "Add many columns in one `withColumns` or `select`, or save a result along the way.";
    throw unsupported(`A query of more than ${MAX_PLAN_DEPTH} steps`, remedy);
  }
  return { ...details, inputs, output, depth };
}

/** Every plan directly below this one: its inputs, and then its subqueries. */
export function childrenOf(plan: Plan): Plan[] {
  return [...plan.inputs, ...subqueriesOf(plan)];
}

function subqueriesOf(plan: PlanDetails): Plan[] {
  return findAll(expressionsOf(plan), (node) => node.kind === "subquery").flatMap((node) =>
    node.kind === "subquery" ? [node.plan, ...subqueriesOf({ kind: "project", expressions: node.values })] : [],
  );
}

export function expressionsOf(plan: PlanDetails): readonly Typed[] {
  switch (plan.kind) {
    case "values":
      return plan.rows.flat();
    case "project":
      return plan.expressions;
    case "filter":
    case "join":
      return plan.condition === undefined ? [] : [plan.condition];
    case "aggregate":
      return [...plan.keys, ...plan.aggregates];
    case "window":
      return plan.calls;
    case "generate":
      return [plan.generator];
    case "sort":
      return plan.keys.map((key) => key.expression);
    case "distinct":
      return plan.keys ?? [];
    default:
      return [];
  }
}

/** The expressions directly inside one. Those of a subquery include the outer columns that it uses. */
export function operandsOf(node: Typed): readonly Typed[] {
  switch (node.kind) {
    case "call": {
      const { args, filter, over } = node;
      if (filter === undefined && over === undefined) return args;
      const window = over === undefined ? [] : windowKeys(over);
      return [...args, ...(filter === undefined ? [] : [filter]), ...window];
    }
    case "udf":
      return node.args;
    case "lambda":
      return [node.body];
    case "grouping":
      return [node.key];
    case "subquery":
      return [...node.values, ...node.outer.map(reference)];
    default:
      return [];
  }
}

export function windowKeys({ partitionBy, orderBy }: TypedWindow): Typed[] {
  return [...partitionBy, ...orderBy.map((key) => key.expression)];
}

/** A copy with each operand replaced by one of the same type. The inside of a subquery is left as it is. */
export function mapOperands(node: Typed, replace: (operand: Typed) => Typed): Typed {
  switch (node.kind) {
    case "call":
      return {
        ...node,
        args: node.args.map(replace),
        filter: node.filter && replace(node.filter),
        over: node.over && {
          ...node.over,
          partitionBy: node.over.partitionBy.map(replace),
          orderBy: node.over.orderBy.map((key) => ({ ...key, expression: replace(key.expression) })),
        },
      };
    case "udf":
      return { ...node, args: node.args.map(replace) };
    case "lambda":
      return { ...node, body: replace(node.body) };
    case "grouping":
      return { ...node, key: replace(node.key) };
    case "subquery":
      return { ...node, values: node.values.map(replace) };
    default:
      return node;
  }
}

export function contains(node: Typed, test: (node: Typed) => boolean): boolean {
  return test(node) || operandsOf(node).some((operand) => contains(operand, test));
}

/** The outermost expressions that pass the test. */
export function findAll(nodes: readonly Typed[], test: (node: Typed) => boolean, found: Typed[] = []): Typed[] {
  for (const node of nodes) {
    if (test(node)) found.push(node);
    else findAll(operandsOf(node), test, found);
  }
  return found;
}

/** The attributes that the expressions use, apart from the parameters of their own lambdas. They may repeat. */
export function attributesOf(nodes: readonly Typed[]): Attribute[] {
  return findAll(nodes, ({ kind }) => kind === "reference" || kind === "lambda").flatMap((node) => {
    if (node.kind !== "lambda") return [(node as Reference).attribute];
    return attributesOf([node.body]).filter(({ id }) => !node.parameters.some((parameter) => parameter.id === id));
  });
}

/** The expression's value, if that is known before the query runs. */
export function constantOf(node: Typed): Value | undefined {
  if (node.kind === "literal") return node.value;
  return node.kind === "call" ? node.resolved.constant : undefined;
}

/** Whether the expression may give two values for equal rows, as `rand()` does. */
export function variesByRow(node: Typed): boolean {
  return contains(node, (inner) => inner.kind === "call" && inner.resolved.definition.varies === "by row");
}

/** Whether the expression is an aggregate over a group of rows, and not over a window. */
export function isAggregate(node: Typed): boolean {
  if (node.kind === "grouping") return true;
  return node.kind === "call" && node.resolved.definition.kind === "aggregate" && node.over === undefined;
}

export function isWindowed(node: Typed): boolean {
  return node.kind === "call" && node.over !== undefined;
}

export function isGenerator(node: Typed): node is TypedCall {
  return node.kind === "call" && node.resolved.definition.kind === "generator";
}

export function idsOf(attributes: readonly Attribute[]): Set<number> {
  return new Set(attributes.map(({ id }) => id));
}

export function distinctAttributes(attributes: readonly Attribute[]): Attribute[] {
  return [...new Map(attributes.map((attribute) => [attribute.id, attribute])).values()];
}

/** Remembers what `compute` gave for each plan or expression, for as long as that lives. */
export function memoize<Key extends object, T>(compute: (key: Key) => T): (key: Key) => T {
  const known = new WeakMap<Key, T>();
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key) as T;
  };
}

/** The columns of an enclosing query that the plan uses. Only the plan of a correlated subquery has any. */
export const outerAttributes: (plan: Plan) => readonly Attribute[] = memoize((plan) => {
  const own = idsOf(plan.inputs.flatMap((input) => input.output));
  const [first = [], ...others] = plan.inputs.map(outerAttributes);
  // The right side of a lateral join may use the left.
  const used = [...attributesOf(expressionsOf(plan)), ...others.flat()].filter(({ id }) => !own.has(id));
  return distinctAttributes([...first, ...used]);
});

/** Refuses a query that is within each limit on depth, but deep in so many ways at once that the stack runs out. */
export function withinStack<T>(visit: () => T): T {
  try {
    return visit();
  } catch (error) {
    if (!(error instanceof RangeError) || !error.message.includes("call stack")) throw error;
    throw unsupported("A query as deep as this", "Save a result along the way, and go on from there.");
  }
}
