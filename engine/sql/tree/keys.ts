/** When two expressions or two plans are the same. Names, aliases and the ids of a plan's columns do not count. */
import { createHash } from "node:crypto";
import { sparkLiteral, typeDdl } from "../types/index.js";
import type { SortKey } from "./expression.js";
import type { Attribute, Plan, Typed } from "./resolved.js";
import { expressionsOf, memoize, operandsOf, outerAttributes } from "./walk.js";

const COMMUTATIVE = new Set(["+", "*", "=", "<=>"]);

const RENAMING = "renaming";

type Describe = (attribute: Attribute) => string;

/** Equal for two expressions over the same columns that compute the same. */
export const expressionKey: (node: Typed) => string = memoize((node) => describe(node, ({ id }) => `#${id}`));

/** Equal for two plans that give the same rows, with their columns in the same order. */
export const planKey: (plan: Plan) => string = memoize((plan) => {
  const step = stepKey(plan);
  if (step === RENAMING) return planKey(plan.inputs[0]);
  const relation = plan.kind === "relation" ? plan.relation.id : null;
  const udfs = plan.kind === "udf" ? plan.calls.map(({ udf }) => udf.id) : null;
  const text = JSON.stringify([step, relation, udfs, plan.inputs.map(planKey)]);
  return createHash("sha256").update(text).digest("hex").slice(0, 32);
});

/** What a plan does with its inputs, apart from which relation it reads and which of the user's functions it calls. */
export const stepKey: (plan: Plan) => string = memoize((plan) => {
  const inputs = plan.inputs.flatMap((input) => input.output);
  const positions = new Map([...inputs, ...outerAttributes(plan)].map(({ id }, index) => [id, `#${index}`]));
  const position: Describe = ({ id }) => positions.get(id) as string;
  const expressions = expressionsOf(plan).map((node) => describe(node, position));

  const onlyRenames = (): boolean => expressions.every((text, index) => text === `#${index}`);
  if (plan.kind === "project" && expressions.length === inputs.length && onlyRenames()) return RENAMING;
  const correlations = plan.inputs.map((input) => outerAttributes(input).map(position));
  return JSON.stringify([plan.kind, settingsOf(plan), expressions, correlations]);
});

/** All of a plan but its expressions and inputs. */
function settingsOf(plan: Plan): unknown {
  switch (plan.kind) {
    case "relation":
      return plan.output.map(({ type }) => typeDdl(type));
    case "values":
      return plan.rows.length;
    case "range":
      return [plan.start, plan.end, plan.step].join();
    case "aggregate":
      return [plan.keys.length, plan.sets];
    case "generate":
      return plan.outer;
    case "udf":
      return plan.calls.map(({ udf, args }) => [typeDdl(udf.type), args]);
    case "join":
      return plan.type;
    case "setOperation":
      return [plan.operator, plan.all];
    case "sort":
      return plan.keys.map(direction);
    case "limit":
      return [plan.count, plan.offset];
    case "distinct":
      return plan.keys === undefined;
    case "sample":
      return [plan.from, plan.to, plan.seed];
    default:
      return undefined;
  }
}

function direction({ descending, nullsFirst }: SortKey<Typed>): string {
  return `${descending}/${nullsFirst}`;
}

function describe(node: Typed, attribute: Describe, lambdaDepth = 0): string {
  if (node.kind === "reference") return attribute(node.attribute);
  if (node.kind === "literal") return `${typeDdl(node.type)} ${sparkLiteral(node)}`;
  if (node.kind === "lambda") {
    const inside: Describe = (used) => {
      const index = node.parameters.findIndex(({ id }) => id === used.id);
      return index < 0 ? attribute(used) : `$${lambdaDepth}.${index}`;
    };
    return `lambda/${node.parameters.length}(${describe(node.body, inside, lambdaDepth + 1)})`;
  }
  const operands = operandsOf(node).map((operand) => describe(operand, attribute, lambdaDepth));
  if (node.kind === "call" && COMMUTATIVE.has(node.resolved.definition.names[0])) operands.sort();
  return `${headOf(node)}(${operands.join()})`;
}

function headOf(node: Typed): string {
  if (node.kind === "subquery") return `${node.form} ${planKey(node.plan)}`;
  if (node.kind === "udf") return `udf ${node.udf.id}`;
  if (node.kind !== "call") return node.kind;
  const { identity, type, args, filter, over } = node;
  const head = `${identity} ${typeDdl(type)} ${args.length}${filter ? " filter" : ""}`;
  if (over === undefined) return head;
  const frame = JSON.stringify(over.frame, (_, value) => (typeof value === "bigint" ? String(value) : value));
  return `${head} over ${over.partitionBy.length} ${over.orderBy.map(direction)} ${frame}`;
}
