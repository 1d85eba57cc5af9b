/** The names that Spark gives to columns without an alias. */
import { frameText, windowText } from "../print/clauses.js";
import { constantOf, type Frame, type Typed, type TypedCall, type TypedWindow } from "../tree/index.js";
import { INT, type Literal, literalName, type SqlSettings } from "../types/index.js";
import { ownName } from "./typed.js";

/** The window functions that count rows, whatever the order's ties. */
const COUNTS_ROWS = new Set(["row_number", "rank", "dense_rank", "percent_rank", "ntile"]);

export function columnName(node: Typed, settings: SqlSettings): string {
  return ownName(node) ?? expressionName(node, settings);
}

/** How the expression reads in a column's name or in a message. */
export function expressionName(node: Typed, settings: SqlSettings): string {
  if (node.label !== undefined) return node.label;
  const name = (inner: Typed): string => expressionName(inner, settings);
  switch (node.kind) {
    case "literal":
      return literalName(node, settings);
    case "reference":
      return node.attribute.name;
    case "call": {
      const filter = node.filter === undefined ? "" : ` FILTER (WHERE ${name(node.filter)})`;
      const over = node.over === undefined ? "" : ` OVER ${windowName(node, node.over, settings)}`;
      return node.resolved.columnName(node.args.map(name)) + filter + over;
    }
    case "lambda":
      return `lambdafunction(${[name(node.body), ...node.parameters.map(() => "namedlambdavariable()")].join(", ")})`;
    case "grouping":
      return `grouping(${name(node.key)})`;
    case "udf":
      return `${node.udf.name}(${node.args.map(name).join(", ")})`;
    case "subquery": {
      const outer = node.outer.map((attribute) => attribute.name).join(", ");
      if (node.form !== "in") return `${node.form === "scalar" ? "scalarsubquery" : "exists"}(${outer})`;
      const values = node.values.map(name);
      const row =
        values.length === 1 ? values[0] : `named_struct(${values.map((one) => `'${one}', ${one}`).join(", ")})`;
      return `(${row} IN (listquery(${outer})))`;
    }
  }
}

function windowName(call: TypedCall, window: TypedWindow, settings: SqlSettings): string {
  const name = (inner: Typed): string => expressionName(inner, settings);
  const order = window.orderBy.map((key) => ({ ...key, expression: name(key.expression) }));
  const frame = frameText(window.frame ?? impliedFrame(call, window), (offset) => literalName(offset, settings));
  return windowText(window.partitionBy.map(name), order, frame);
}

/** The frame of a window that names none. */
export function impliedFrame({ resolved, args }: TypedCall, { orderBy }: TypedWindow): Frame<Literal> {
  const [name] = resolved.definition.names;
  if (name === "lag" || name === "lead") {
    const distance = Number(args.length > 1 ? (constantOf(args[1]) ?? 1) : 1);
    const bound = { side: "following", offset: { type: INT, value: name === "lag" ? -distance : distance } } as const;
    return { unit: "rows", start: bound, end: bound };
  }
  const start = { side: "preceding", offset: "unbounded" } as const;
  if (orderBy.length === 0) return { unit: "rows", start, end: { side: "following", offset: "unbounded" } };
  return { unit: COUNTS_ROWS.has(name) ? "rows" : "range", start, end: { side: "current row" } };
}
