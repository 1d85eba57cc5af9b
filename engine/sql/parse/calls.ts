/** Calls of functions, with the clauses and windows around them. */
import { type Call, call, type Expression, type Frame, type FrameBound, type WindowSpec } from "../tree/index.js";
import { readExpression, readExpressions, readNamedExpression, readOperation, readSortKeys } from "./expressions.js";
import { stringLiteral } from "./literals.js";
import type { Tokens } from "./tokens.js";

const DATETIME_UNIT = /^(YEAR|QUARTER|MONTH|WEEK|DAY|DAYOFYEAR|HOUR|MINUTE|(MILLI|MICRO)?SECOND)$/;

/** The functions that may take a bare unit of time as the first of three arguments. */
const WITH_UNIT = new Map([
  ["timestampadd", "timestampadd"],
  ["dateadd", "timestampadd"],
  ["date_add", "timestampadd"],
  ["timestampdiff", "timestampdiff"],
  ["datediff", "timestampdiff"],
  ["date_diff", "timestampdiff"],
  ["timediff", "timestampdiff"],
]);

/** The keywords that may stand in the place of the commas between a function's arguments. */
const SEPARATORS = new Map([
  ["substring", ["FROM", "FOR"]],
  ["substr", ["FROM", "FOR"]],
  ["overlay", ["PLACING", "FROM", "FOR"]],
]);

const TRIMS = { BOTH: "trim", LEADING: "ltrim", TRAILING: "rtrim" };

export function readCall(tokens: Tokens): Expression {
  const first = tokens.peek();
  const name = tokens.name().toLowerCase();
  let result = tokens.parenthesised(() => readSpecialForm(tokens, name) ?? readArguments(tokens, name));
  if (tokens.accept("WITHIN", "GROUP", "(")) {
    tokens.expect("ORDER", "BY");
    result = { ...result, withinGroup: readSortKeys(tokens) };
    tokens.expect(")");
  }
  if (tokens.accept("FILTER", "(", "WHERE")) {
    result = { ...result, filter: readExpression(tokens) };
    tokens.expect(")");
  }
  result = { ...result, ...readNullTreatment(tokens), at: tokens.placeFrom(first) };
  if (!tokens.accept("OVER")) return result;
  return { kind: "window", call: result, window: readWindow(tokens), at: tokens.placeFrom(first) };
}

function readNullTreatment(tokens: Tokens): Pick<Call, "ignoreNulls"> {
  if (tokens.accept("IGNORE", "NULLS")) return { ignoreNulls: true };
  return tokens.accept("RESPECT", "NULLS") ? { ignoreNulls: false } : {};
}

function readSpecialForm(tokens: Tokens, name: string): Call | undefined {
  if (tokens.sees(")")) return call(name);
  if (name === "struct") return { kind: "call", name, args: tokens.list(() => readNamedExpression(tokens)) };
  if (name === "trim") return readTrim(tokens);
  if (name === "extract" && tokens.peek(1).key === "FROM") {
    const field = stringLiteral(tokens.next().value);
    tokens.next();
    return call(name, field, readOperation(tokens));
  }
  if (name !== "position") return undefined;
  const sought = readOperation(tokens);
  if (tokens.accept("IN")) return call("locate", sought, readOperation(tokens));
  return call(name, sought, ...(tokens.accept(",") ? readExpressions(tokens) : []));
}

function readTrim(tokens: Tokens): Call {
  const isColumn = [")", ","].includes(tokens.peek(1).key);
  const side = isColumn ? undefined : tokens.acceptAny("BOTH", "LEADING", "TRAILING");
  const args = tokens.sees("FROM") ? [] : readExpressions(tokens);
  if (side !== undefined || tokens.sees("FROM")) {
    tokens.expect("FROM");
    args.push(readExpression(tokens));
  }
  return call(TRIMS[side ?? "BOTH"], ...args);
}

export function readArgument(tokens: Tokens): Expression {
  if (tokens.peek(1).key === "=>") throw tokens.refusal("A named argument", "Give the arguments in order.");
  return readExpression(tokens);
}

function readArguments(tokens: Tokens, name: string): Call {
  const isColumn = [")", ","].includes(tokens.peek(1).key);
  const distinct = !isColumn && tokens.acceptAny("DISTINCT", "ALL") === "DISTINCT";
  const first = tokens.peek();
  const args = tokens.list(() => readArgument(tokens));
  const listed = args.length;
  for (const separator of SEPARATORS.get(name) ?? []) {
    if (tokens.accept(separator)) args.push(readExpression(tokens));
  }
  if (name === "substr" && args.length > listed) return call("substring", ...args);
  const withUnit = WITH_UNIT.get(name);
  if (withUnit !== undefined && args.length === 3) {
    if (args[0].kind === "column" && DATETIME_UNIT.test(first.key)) {
      return call(withUnit, stringLiteral(first.value), args[1], args[2]);
    }
    const detail = `The first argument of \`${name}\` must be a unit without quotes, such as DAY.`;
    throw tokens.error("INVALID_PARAMETER_VALUE.DATETIME_UNIT", detail, first);
  }
  return { kind: "call", name, args, distinct, ...readNullTreatment(tokens) };
}

/** What follows OVER, or AS in the WINDOW clause. */
export function readWindow(tokens: Tokens): WindowSpec | string {
  if (!tokens.sees("(")) return tokens.name();
  return tokens.parenthesised(() => {
    if (tokens.seesName() && tokens.peek(1).key === ")") return tokens.name();
    const isPartitioned = ["PARTITION", "DISTRIBUTE", "CLUSTER"].some((word) => tokens.accept(word, "BY"));
    const partitionBy = isPartitioned ? readExpressions(tokens) : [];
    const orderBy = tokens.accept("ORDER", "BY") || tokens.accept("SORT", "BY") ? readSortKeys(tokens) : [];
    return { partitionBy, orderBy, frame: readFrame(tokens) };
  });
}

function readFrame(tokens: Tokens): Frame<Expression> | undefined {
  const keyword = tokens.acceptAny("ROWS", "RANGE");
  if (keyword === undefined) return undefined;
  const unit = keyword === "ROWS" ? "rows" : "range";
  if (!tokens.accept("BETWEEN")) return { unit, start: readBound(tokens), end: { side: "current row" } };
  const start = readBound(tokens);
  tokens.expect("AND");
  return { unit, start, end: readBound(tokens) };
}

function readBound(tokens: Tokens): FrameBound<Expression> {
  if (tokens.accept("CURRENT", "ROW")) return { side: "current row" };
  const offset = tokens.accept("UNBOUNDED") ? "unbounded" : readExpression(tokens);
  if (tokens.accept("PRECEDING")) return { side: "preceding", offset };
  if (tokens.accept("FOLLOWING")) return { side: "following", offset };
  throw tokens.syntaxError("PRECEDING or FOLLOWING");
}
