/** WITH, set operations, and SELECT with its clauses. */
import { distance } from "fastest-levenshtein";
import type { Expression, GroupBy, GroupingElement, Query, Select, SetOperator } from "../tree/index.js";
import { readWindow } from "./calls.js";
import { readDirection, readExpression, readExpressions, readNamedExpression, readSortKeys } from "./expressions.js";
import { seesClause } from "./keywords.js";
import { readQualifiedName } from "./literals.js";
import { readFrom, readLateralViews, readValues } from "./relations.js";
import type { Tokens } from "./tokens.js";

/** Besides TABLE and WITH, which start a query only before a name. */
const QUERY_STARTS = new Set(["SELECT", "VALUES", "FROM"]);
const AFTER_QUERY = new Set(["UNION", "EXCEPT", "MINUS", "INTERSECT", "ORDER", "SORT", "LIMIT", "OFFSET"]);

/** Whether a query starts `ahead`. `(SELECT 1) UNION ...` is one, and `(SELECT 1) + 1` is not. */
export function seesQuery(tokens: Tokens, ahead = 0, mayClose = false): boolean {
  const { key } = tokens.peek(ahead);
  if (["TABLE", "WITH"].includes(key)) return tokens.seesName(ahead + 1);
  if (key !== "(") return QUERY_STARTS.has(key) && ![",", ")", ".", "[", "="].includes(tokens.peek(ahead + 1).key);
  const after = tokens.peek(tokens.pastParentheses(ahead)).key;
  return (AFTER_QUERY.has(after) || (mayClose && after === ")")) && seesQuery(tokens, ahead + 1, true);
}

export function readQuery(tokens: Tokens): Query {
  return tokens.nested(() => withTables(tokens, readTables(tokens)));
}

/** The tables of a WITH clause, if one comes next. */
export function readTables(tokens: Tokens): [string, Query][] {
  if (!tokens.accept("WITH")) return [];
  if (tokens.sees("RECURSIVE") && tokens.peek(1).key !== "AS") throw tokens.refusal("WITH RECURSIVE");
  return tokens.list(() => {
    const first = tokens.peek();
    const name = tokens.name();
    const columns = tokens.sees("(") && !seesQuery(tokens, 1) ? tokens.nameList() : undefined;
    const at = tokens.placeFrom(first);
    tokens.accept("AS");
    const input = tokens.parenthesised(() => readQuery(tokens));
    return [name, columns === undefined ? input : { kind: "alias", input, columns, at }];
  });
}

/** The query that comes next, under a WITH clause that has been read. */
export function withTables(tokens: Tokens, tables: [string, Query][]): Query {
  const first = tokens.peek();
  const body = readOrderAndLimit(tokens, readSetOperations(tokens, ["UNION", "EXCEPT", "MINUS"]));
  if (tokens.sees("|>")) throw tokens.refusal("The pipe operator |>");
  return tables.length === 0 ? body : { kind: "with", tables, body, at: tokens.placeFrom(first) };
}

/** INTERSECT binds more tightly than the others. A run of one operator is one node, however long it is. */
function readSetOperations(tokens: Tokens, keywords: string[]): Query {
  const operand = (): Query =>
    keywords.includes("INTERSECT") ? readQueryPrimary(tokens) : readSetOperations(tokens, ["INTERSECT"]);
  let result = operand();
  let run: { operator: SetOperator; all: boolean; inputs: Query[] } | undefined;
  while (keywords.includes(tokens.peek().key)) {
    const keyword = tokens.next();
    const operator = (keyword.key === "MINUS" ? "except" : keyword.key.toLowerCase()) as SetOperator;
    const all = tokens.acceptAny("ALL", "DISTINCT") === "ALL";
    if (run?.operator !== operator || run.all !== all) {
      run = { operator, all, inputs: [result] };
      result = { kind: "setOperation", ...run, at: tokens.placeFrom(keyword) };
    }
    run.inputs.push(operand());
  }
  return result;
}

function readQueryPrimary(tokens: Tokens): Query {
  const first = tokens.peek();
  if (tokens.sees("(")) return tokens.parenthesised(() => readQuery(tokens));
  if (tokens.sees("VALUES")) return readValues(tokens);
  if (tokens.accept("TABLE")) return { kind: "table", name: readQualifiedName(tokens), at: tokens.placeFrom(first) };
  if (!tokens.accept("FROM")) return readSelect(tokens);
  const input = readFrom(tokens);
  return tokens.sees("SELECT") ? readSelect(tokens, input) : input;
}

function readSelect(tokens: Tokens, leadingFrom?: Query): Query {
  const first = tokens.peek();
  tokens.expect("SELECT");
  const distinct = tokens.acceptAny("DISTINCT", "ALL") === "DISTINCT";
  const items = tokens.list(() => readItem(tokens));
  if (tokens.sees("USING")) throw tokens.refusal("SELECT TRANSFORM");
  let input = leadingFrom ?? (tokens.accept("FROM") ? readFrom(tokens) : undefined);
  if (tokens.sees("LATERAL", "VIEW")) input = readLateralViews(tokens, input ?? ONE_ROW);
  if (tokens.accept("WHERE")) input = { kind: "filter", input: input ?? ONE_ROW, condition: readExpression(tokens) };
  const groupBy = tokens.accept("GROUP", "BY") ? readGroupBy(tokens) : undefined;
  const having = tokens.accept("HAVING") ? readExpression(tokens) : undefined;
  const windows = readWindows(tokens);
  if (tokens.sees("QUALIFY")) throw tokens.syntaxError("a subquery with WHERE, since Spark has no QUALIFY");
  return {
    kind: "select",
    input,
    items,
    distinct,
    groupBy,
    having,
    windows,
    fromSql: true,
    at: tokens.placeFrom(first),
  };
}

const ONE_ROW: Query = { kind: "values", rows: [[]] };

function readItem(tokens: Tokens): Expression {
  if (tokens.peek(-1).key === "," && tokens.sees("FROM") && tokens.seesName(1)) {
    const isColumn = ["AS", "FROM"].includes(tokens.peek(1).key);
    if (!isColumn) throw tokens.error("TRAILING_COMMA_IN_SELECT", "Remove the comma before FROM.", tokens.peek(-1));
  }
  const item = readNamedExpression(tokens);
  // In `SELECT * FORM t`, FORM reads as an alias, and the mistake would only show at `t`.
  const last = tokens.peek(-1);
  if (item.kind === "alias" && tokens.seesName() && !seesClause(tokens) && distance(last.key, "FROM") <= 2) {
    throw tokens.error("PARSE_SYNTAX_ERROR", `Syntax error at or near '${last.value}'. Did you mean FROM?`, last);
  }
  return item;
}

function readWindows(tokens: Tokens): Select["windows"] {
  if (!tokens.accept("WINDOW")) return undefined;
  return tokens.list(() => {
    const name = tokens.name();
    tokens.expect("AS");
    return [name, readWindow(tokens)] as const;
  });
}

/** Takes ALL, if it is the whole of a GROUP BY or an ORDER BY. */
function acceptAll(tokens: Tokens): boolean {
  const { kind, key } = tokens.peek(1);
  return (kind !== "symbol" || key === ")" || key === ";") && tokens.accept("ALL");
}

function readGroupBy(tokens: Tokens): GroupBy {
  if (acceptAll(tokens)) return "all";
  const elements = tokens.list(() => readGroupingElement(tokens));
  if (tokens.sees("GROUPING", "SETS")) {
    // Here the keys before the sets add nothing to them, but can be selected.
    return [{ kind: "sets", members: readSets(tokens), keys: elements as Expression[] }];
  }
  if (!tokens.accept("WITH")) return elements;
  const kind = tokens.accept("CUBE") ? "cube" : "rollup";
  if (kind === "rollup") tokens.expect("ROLLUP");
  return [{ kind, members: (elements as Expression[]).map((key) => [key]) }];
}

function readGroupingElement(tokens: Tokens): GroupingElement {
  if (tokens.sees("GROUPING", "SETS")) return { kind: "sets", members: tokens.nested(() => readSets(tokens)) };
  if (!seesSets(tokens)) return readExpression(tokens);
  const kind = tokens.next().key === "CUBE" ? "cube" : "rollup";
  return { kind, members: tokens.parenthesised(() => tokens.list(() => readKeys(tokens))) };
}

function seesSets(tokens: Tokens): boolean {
  return tokens.sees("ROLLUP", "(") || tokens.sees("CUBE", "(") || tokens.sees("GROUPING", "SETS");
}

function readSets(tokens: Tokens): GroupingElement[][] {
  tokens.expect("GROUPING", "SETS");
  const readSet = (): GroupingElement[] => (seesSets(tokens) ? [readGroupingElement(tokens)] : readKeys(tokens));
  return tokens.parenthesised(() => tokens.list(readSet));
}

/** One key, or any number in parentheses. */
function readKeys(tokens: Tokens): Expression[] {
  const isList = tokens.sees("(") && [",", ")"].includes(tokens.peek(tokens.pastParentheses(0)).key);
  if (!isList) return [readExpression(tokens)];
  return tokens.parenthesised(() => (tokens.sees(")") ? [] : readExpressions(tokens)));
}

function readOrderAndLimit(tokens: Tokens, query: Query): Query {
  let result = query;
  // SORT BY orders each partition, which one order of all the rows does too.
  if (tokens.accept("ORDER", "BY") || tokens.accept("SORT", "BY")) {
    const orderBy = acceptAll(tokens) ? readDirection(tokens) : readSortKeys(tokens);
    result =
      query.kind === "select" && query.orderBy === undefined
        ? { ...query, orderBy }
        : { kind: "select", input: query, items: [{ kind: "star" }], orderBy, fromSql: true };
  }
  if (seesClause(tokens) && tokens.peek(1).key === "BY" && ["CLUSTER", "DISTRIBUTE"].includes(tokens.peek().key)) {
    throw tokens.refusal(`${tokens.peek().key} BY`, "Use ORDER BY, or `repartition` on the result.");
  }
  const windows = readWindows(tokens);
  if (windows !== undefined && result.kind === "select") {
    result = { ...result, windows: [...(result.windows ?? []), ...windows] };
  }
  const limit = tokens.accept("LIMIT") && !tokens.accept("ALL") ? readExpression(tokens) : undefined;
  if (tokens.accept("OFFSET")) result = { kind: "offset", input: result, count: readExpression(tokens) };
  return limit === undefined ? result : { kind: "limit", input: result, count: limit };
}
