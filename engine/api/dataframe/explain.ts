// A plan as the tree that `explain` prints.

import type { CachedPlans } from "../../driver/sql/cached-plans.js";
import { coreOf } from "../../driver/sql/plan-facts.js";
import { sourceOf } from "../../driver/sql/source.js";
import { childrenOf, type Plan, type SortKey, type Typed } from "../../sql/index.js";
import { literalName } from "../../sql/types/index.js";

export function explainPlan(root: Plan, cached: CachedPlans): string {
  const lines = ["== Analyzed Logical Plan =="];
  const shown = new Set<Plan>();
  const add = (plan: Plan, lead: string, indent: string): void => {
    // A plan that is used many times would otherwise be printed as often, with all below it.
    const children = shown.has(plan) ? [] : childrenOf(plan);
    // The steps that only rename a cached plan have its key too.
    const cache = coreOf(plan) === plan ? cached.describe(plan) : undefined;
    const remarks = [shown.has(plan) && plan.depth > 1 && " (as above)", cache && ` (cached as ${cache})`];
    lines.push(lead + stepText(plan) + remarks.filter(Boolean).join(""));
    shown.add(plan);
    for (const [i, child] of children.entries()) {
      const isLast = i === children.length - 1;
      add(child, indent + (isLast ? "+- " : ":- "), indent + (isLast ? "   " : ":  "));
    }
  };
  add(root, "", "");
  return `${lines.join("\n")}\n`;
}

/** One step in a line, without its inputs. */
export function stepText(plan: Plan): string {
  const names = `[${plan.output.map(({ name }) => name).join(", ")}]`;
  switch (plan.kind) {
    case "relation":
      return `Scan ${sourceOf(plan)?.description} ${names}`;
    case "values":
      return `Values ${names}`;
    case "range":
      return `Range (${plan.start}, ${plan.end}, step=${plan.step})`;
    case "project": {
      const items = plan.expressions.map(expressionText).map((text, i) => {
        const { name } = plan.output[i];
        // The columns of an aggregate have no names until the projection above it gives them some.
        return text === name || text === "" ? name : `${text} AS ${name}`;
      });
      return `Project [${items.join(", ")}]`;
    }
    case "filter":
      return `Filter ${expressionText(plan.condition)}`;
    case "aggregate":
      return `Aggregate ${listText(plan.keys)}, ${listText(plan.aggregates)}`;
    case "window":
      return `Window ${listText(plan.calls)}`;
    case "generate":
      return `Generate ${expressionText(plan.generator)}`;
    case "udf":
      return `CallFunctions [${plan.calls.map(({ udf }) => udf.name).join(", ")}]`;
    case "join":
      return `Join ${plan.type}${plan.condition ? `, ${expressionText(plan.condition)}` : ""}`;
    case "setOperation":
      return `${plan.operator[0].toUpperCase()}${plan.operator.slice(1)}${plan.all ? " all" : ""}`;
    case "sort":
      return `Sort [${plan.keys.map(keyText).join(", ")}]`;
    case "limit":
      return `Limit ${plan.count ?? "all"}${plan.offset > 0 ? `, offset ${plan.offset}` : ""}`;
    case "distinct":
      return `Distinct ${plan.keys ? listText(plan.keys) : names}`;
    case "sample":
      return `Sample ${plan.from}, ${plan.to}, seed ${plan.seed}`;
  }
}

function listText(expressions: readonly Typed[]): string {
  return `[${expressions.map(expressionText).join(", ")}]`;
}

function keyText({ expression, descending }: SortKey<Typed>): string {
  return `${expressionText(expression)} ${descending ? "DESC" : "ASC"}`;
}

function expressionText(node: Typed): string {
  switch (node.kind) {
    case "literal":
      return literalName(node, { timeZone: "UTC" });
    case "reference":
      return node.attribute.name;
    case "call":
      return node.resolved.columnName(node.args.map(expressionText));
    case "lambda":
      return `(${node.parameters.map(({ name }) => name).join(", ")}) -> ${expressionText(node.body)}`;
    case "grouping":
      return `grouping(${expressionText(node.key)})`;
    default:
      return node.kind;
  }
}
