/** The FROM clause: tables, joins, and what can follow a table. */

import type { Expression, JoinType, Query, Unpivot } from "../tree/index.js";
import { readArgument } from "./calls.js";
import { readExpression, readExpressions, readNamedExpression } from "./expressions.js";
import { readAlias, seesClause } from "./keywords.js";
import { readQualifiedName } from "./literals.js";
import { readColumnName, readPrimary } from "./primaries.js";
import { readQuery, seesQuery } from "./queries.js";
import type { Tokens } from "./tokens.js";

const JOIN_TYPES: readonly (readonly [string, JoinType])[] = [
  ["JOIN", "inner"],
  ["INNER JOIN", "inner"],
  ["CROSS JOIN", "cross"],
  ["LEFT JOIN", "left"],
  ["LEFT OUTER JOIN", "left"],
  ["RIGHT JOIN", "right"],
  ["RIGHT OUTER JOIN", "right"],
  ["FULL JOIN", "full"],
  ["FULL OUTER JOIN", "full"],
  ["SEMI JOIN", "semi"],
  ["LEFT SEMI JOIN", "semi"],
  ["ANTI JOIN", "anti"],
  ["LEFT ANTI JOIN", "anti"],
];

/** In Spark a comma is a join like any other, so that `a, b JOIN c` is `(a, b) JOIN c`. */
export function readFrom(tokens: Tokens): Query {
  let result = readExtensions(tokens, readTable(tokens));
  while (tokens.accept(",")) {
    const lateral = tokens.accept("LATERAL");
    result = readExtensions(tokens, { kind: "join", type: "inner", left: result, right: readTable(tokens), lateral });
  }
  result = readLateralViews(tokens, result);
  return readPivot(tokens, result) ?? readUnpivot(tokens, result) ?? result;
}

function readExtensions(tokens: Tokens, table: Query): Query {
  let result = table;
  for (;;) {
    const first = tokens.peek();
    const longer = readJoin(tokens, result) ?? readPivot(tokens, result) ?? readUnpivot(tokens, result);
    if (longer === undefined) return result;
    result = { ...longer, at: tokens.placeFrom(first) };
  }
}

function readJoin(tokens: Tokens, left: Query): Query | undefined {
  const natural = tokens.accept("NATURAL");
  const type = JOIN_TYPES.find(([words]) => tokens.accept(...words.split(" ")))?.[1];
  if (type === undefined) {
    if (natural) throw tokens.syntaxError("JOIN");
    return undefined;
  }
  const lateral = tokens.accept("LATERAL");
  const join = { kind: "join", type, left, right: readTable(tokens), lateral } as const;
  if (natural) return { ...join, using: "natural" };
  if (tokens.accept("ON")) return { ...join, on: readExpression(tokens) };
  return tokens.accept("USING") ? { ...join, using: tokens.nameList() } : join;
}

function readTable(tokens: Tokens): Query {
  if (tokens.sees("VALUES") && !isTableNamedValues(tokens)) return readValues(tokens);
  const first = tokens.peek();
  const table = { ...tokens.nested(() => readUnaliasedTable(tokens)), at: tokens.placeFrom(first) };
  const isTimeTravel = ["VERSION", "TIMESTAMP", "SYSTEM_VERSION", "SYSTEM_TIME"].some(
    (word) => tokens.sees(word, "AS", "OF") || tokens.sees("FOR", word),
  );
  if (isTimeTravel) throw tokens.refusal("Reading a table AS OF a version or a time");
  return readTableAlias(tokens, readSample(tokens, table));
}

function isTableNamedValues(tokens: Tokens): boolean {
  const { kind, key } = tokens.peek(1);
  return kind === "end" || [")", ",", "WHERE", "AS"].includes(key);
}

function readUnaliasedTable(tokens: Tokens): Query {
  if (tokens.sees("(")) {
    // Even without an alias, a subquery hides the names of the tables inside it.
    if (seesQuery(tokens, 1, true))
      return { kind: "alias", name: "", input: tokens.parenthesised(() => readQuery(tokens)) };
    return tokens.parenthesised(() => readExtensions(tokens, readTable(tokens)));
  }
  if (seesClause(tokens) && ["WHERE", "SELECT", "FROM"].includes(tokens.peek().key))
    throw tokens.syntaxError("a table");
  if (tokens.sees("IDENTIFIER") || tokens.peek(1).key !== "(")
    return { kind: "table", name: readQualifiedName(tokens) };
  return { kind: "tableFunction", name: tokens.name().toLowerCase(), args: readArguments(tokens) };
}

function readArguments(tokens: Tokens): Expression[] {
  return tokens.parenthesised(() => (tokens.sees(")") ? [] : tokens.list(() => readArgument(tokens))));
}

function readTableAlias(tokens: Tokens, input: Query): Query {
  const first = tokens.peek();
  const name = readAlias(tokens);
  if (name === undefined) return input;
  const columns = tokens.sees("(") ? tokens.nameList() : undefined;
  const isSubquery = input.kind === "alias" && input.name === "";
  return { kind: "alias", input: isSubquery ? input.input : input, name, columns, at: tokens.placeFrom(first) };
}

export function readValues(tokens: Tokens): Query {
  const first = tokens.next();
  const isRow = (row: Expression): row is Expression & { kind: "call" } =>
    row.kind === "call" && (row.name === "row" || row.name === "struct");
  const rows = readExpressions(tokens).map((row) => (isRow(row) ? row.args : [row]));
  return readTableAlias(tokens, { kind: "values", rows, at: tokens.placeFrom(first) });
}

function readSample(tokens: Tokens, input: Query): Query {
  const first = tokens.peek();
  if (!tokens.accept("TABLESAMPLE", "(")) return input;
  const readNumber = (): number => {
    if (tokens.peek().kind !== "number") throw tokens.syntaxError("a number");
    return Number.parseFloat(tokens.next().value);
  };
  let share: number | Expression;
  if (tokens.accept("BUCKET")) {
    const numerator = readNumber();
    tokens.expect("OUT", "OF");
    share = numerator / readNumber();
  } else if (tokens.peek(1).key === "PERCENT") {
    share = readNumber() / 100;
    tokens.next();
  } else {
    share = readExpression(tokens);
    tokens.expect("ROWS");
  }
  tokens.expect(")");
  const seed = tokens.accept("REPEATABLE") ? tokens.parenthesised(readNumber) : undefined;
  if (typeof share !== "number") return { kind: "limit", input, count: share };
  return { kind: "sample", input, from: 0, to: share, seed, at: tokens.placeFrom(first) };
}

export function readLateralViews(tokens: Tokens, table: Query): Query {
  let input = table;
  while (tokens.accept("LATERAL", "VIEW")) {
    const outer = tokens.accept("OUTER");
    const generator = readPrimary(tokens);
    const name = tokens.sees("AS") || !tokens.seesName() || seesClause(tokens) ? undefined : tokens.name();
    const hasColumns = tokens.accept("AS") || (tokens.seesName() && !seesClause(tokens));
    const columns = hasColumns ? tokens.list(() => tokens.name()) : undefined;
    input = { kind: "lateralView", input, generator, outer, name, columns, at: generator.at };
  }
  return input;
}

/** One of something, or several in parentheses. */
function oneOrMore<T>(tokens: Tokens, item: () => T): T[] {
  return tokens.sees("(") ? tokens.parenthesised(() => tokens.list(item)) : [item()];
}

function readPivot(tokens: Tokens, input: Query): Query | undefined {
  if (!tokens.accept("PIVOT", "(")) return undefined;
  const aggregates = tokens.list(() => readNamedExpression(tokens));
  tokens.expect("FOR");
  const columns = oneOrMore(tokens, () => readColumnName(tokens));
  tokens.expect("IN");
  const values = tokens.parenthesised(() => tokens.list(() => readNamedExpression(tokens)));
  tokens.expect(")");
  return { kind: "pivot", input, columns, values, aggregates };
}

function readUnpivot(tokens: Tokens, input: Query): Query | undefined {
  if (!tokens.accept("UNPIVOT")) return undefined;
  const keepNulls = tokens.accept("INCLUDE", "NULLS");
  if (!keepNulls) tokens.accept("EXCLUDE", "NULLS");
  const unpivot = tokens.parenthesised((): Unpivot => {
    const valueColumns = oneOrMore(tokens, () => tokens.name());
    tokens.expect("FOR");
    const labelColumn = tokens.name();
    tokens.expect("IN");
    const readGroup = () => ({ columns: oneOrMore(tokens, () => readColumnName(tokens)), label: readAlias(tokens) });
    const groups = tokens.parenthesised(() => tokens.list(readGroup));
    return { kind: "unpivot", groups, labelColumn, valueColumns, keepNulls };
  });
  return readTableAlias(tokens, { ...unpivot, input });
}
