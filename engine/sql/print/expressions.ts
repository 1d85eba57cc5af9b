/** The text of an expression. It is always safe as an operand. */

import type { DuckArgument, InnerCall } from "../functions/index.js";
import {
  type Attribute,
  constantOf,
  contains,
  type Plan,
  type Typed,
  type TypedCall,
  type TypedLambda,
  type TypedWindow,
} from "../tree/index.js";
import { bind } from "../types/index.js";
import { isPlainColumn } from "./block.js";
import { orderText, windowText } from "./clauses.js";
import type { Dialect, Order } from "./dialect.js";

/** The text of each attribute that is in scope. */
export type Names = (attribute: Attribute) => string;

export interface Setting {
  readonly dialect: Dialect;
  readonly names: Names;
  /** The order of the rows, which aggregates such as `first` and `collect_list` follow. */
  readonly order?: Order;
  /** Expressions that have been made columns of their own. */
  readonly known?: ReadonlyMap<Typed, string>;
  /** The text of each random call that draws from columns, by its seed. */
  readonly drawn?: ReadonlyMap<number, string>;
  subquery(plan: Plan, outer: Names): string;
  /** A name for a lambda's parameter that no other has. */
  newName(): string;
}

export function withNames(outer: Names, attributes: readonly Attribute[], texts: readonly string[]): Names {
  const known = new Map(attributes.map(({ id }, index) => [id, texts[index]]));
  return (attribute) => known.get(attribute.id) ?? outer(attribute);
}

/**
 * How a boolean is used. Where it is a `condition`, NULL and FALSE do the same. `isNegated` says whether an odd
 * number of NOTs stand above it, with nothing but AND and OR between. It is undefined where only AND and OR do.
 */
export interface Use {
  readonly isCondition?: boolean;
  readonly isNegated?: boolean;
}

export function printExpression(node: Typed, setting: Setting, use: Use = {}): string {
  switch (node.kind) {
    case "literal":
      return setting.dialect.literal(node);
    case "reference":
      return setting.names(node.attribute);
    case "call":
      return (node.seed !== undefined && setting.drawn?.get(node.seed)) || printCall(node, setting, use);
    case "subquery": {
      const query = `(${setting.subquery(node.plan, setting.names)})`;
      if (node.form !== "in") return node.form === "exists" ? `(EXISTS ${query})` : query;
      const test = `((${node.values.map((value) => printExpression(value, setting)).join(", ")}) IN ${query})`;
      // Spark runs IN and NOT IN as joins, so that both give FALSE where standard SQL gives NULL.
      const isNull = node.values.length === 1 && constantOf(node.values[0]) === null;
      const isAsWritten = use.isCondition || isNull || setting.dialect.name === "spark";
      return isAsWritten ? test : `coalesce(${test}, ${use.isNegated ? "TRUE" : "FALSE"})`;
    }
    case "lambda": {
      const parameters = node.parameters.map(() => setting.newName());
      return `${parameters.length === 1 ? parameters[0] : `(${parameters.join(", ")})`} -> ${printBody(node, parameters, setting)}`;
    }
    default:
      throw new Error(`An expression of the kind ${node.kind} stands outside its plan`);
  }
}

function printBody(lambda: TypedLambda, parameters: readonly string[], setting: Setting): string {
  return printExpression(lambda.body, { ...setting, names: withNames(setting.names, lambda.parameters, parameters) });
}

function printCall(call: TypedCall, setting: Setting, use: Use): string {
  const { resolved, args, filter, over } = call;
  const print = (node: Typed, index: number): string => printExpression(node, setting, useOfArgument(call, index, use));
  const condition = filter && printExpression(filter, setting, { isCondition: true });
  const placement = { filter: condition, over: over && printWindow(over, setting) };
  if (setting.dialect.name === "spark") return resolved.spark(args.map(print), placement);

  const [name] = resolved.definition.names;
  const stopsEarly = use.isCondition && use.isNegated === undefined;
  if ((name === "and" || name === "or") && !stopsEarly) return shortCircuit(call, args.map(print));
  const texts = args.map((node, index): DuckArgument => {
    if (node.kind === "lambda") return (parameters) => printBody(node, parameters, setting);
    const text = print(node, index);
    // DuckDB computes an aggregate's arguments even for the rows that its FILTER rejects, and may fail on them.
    const mayFail = node.kind !== "literal" && (!isPlainColumn(text) || node.type.kind === "string");
    return condition !== undefined && mayFail ? `CASE WHEN ${condition} THEN ${text} END` : text;
  });
  const rowOrder = setting.order?.length && over === undefined ? orderText(setting.order) : undefined;
  const inner = filter === undefined ? innerCalls(args, setting) : undefined;
  return resolved.duck(texts, { ...placement, rowOrder, inner });
}

function useOfArgument({ resolved, args }: TypedCall, index: number, use: Use): Use {
  switch (resolved.definition.names[0]) {
    case "not":
      return { ...use, isNegated: !use.isNegated };
    case "and":
    case "or":
      return use;
    case "=": {
      // Spark reads `x = FALSE` as `NOT x`.
      const other = args[1 - index];
      if (other.kind !== "literal" || typeof other.value !== "boolean") return {};
      return { ...use, isNegated: other.value ? use.isNegated === true : !use.isNegated };
    }
    case "case":
    case "if":
      return { isCondition: index % 2 === 0 && index < args.length - 1 };
    default:
      return {};
  }
}

/**
 * `d <> 0 AND 10 / d > 1` must not divide by zero. DuckDB skips the right side of AND and OR where they choose rows or
 * a branch, but not where it wants their value.
 */
function shortCircuit({ resolved, args }: TypedCall, [left, right]: string[]): string {
  // `bind` may put the right side into a lambda, where no subquery can stand.
  if (isPlainColumn(right) || contains(args[1], ({ kind }) => kind === "subquery")) return resolved.duck([left, right]);
  const decided = resolved.definition.names[0] === "or" ? "TRUE" : "FALSE";
  return bind(
    [left],
    ([known]) => `CASE WHEN ${known} IS ${decided} THEN ${decided} ELSE ${resolved.duck([known, right])} END`,
  );
}

/** Lets a function look into the calls among its arguments, as `sum` does with a product. */
function innerCalls(args: readonly Typed[], setting: Setting): InnerCall["inner"] {
  return (index) => {
    const node = args[index];
    if (node.kind !== "call" || node.resolved.call === undefined) return undefined;
    const argument = (position: number): string => printExpression(node.args[position], setting);
    return { call: node.resolved.call, argument, inner: innerCalls(node.args, setting) };
  };
}

function printWindow({ partitionBy, orderBy, frame }: TypedWindow, setting: Setting): string {
  const { dialect, order = [] } = setting;
  const keyText = (key: Typed): string => setting.known?.get(key) ?? printExpression(key, setting);
  const partition = partitionBy.map(keyText);
  const frameClause = frame && dialect.frame(frame);
  if (orderBy.length === 0 && order.length > 0 && frame?.unit !== "range") {
    // A window without an order of its own sees the rows in the order that they came in.
    return windowText(partition, order, frameClause ?? "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING");
  }
  const keys = orderBy.map((key) => ({
    ...key,
    expression: dialect.sortKey(keyText(key.expression), key.expression.type),
  }));
  return windowText(partition, keys, frameClause);
}
