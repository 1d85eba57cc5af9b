/** Operators and predicates, from those that bind least to those that bind most. */
import { type Call, call, type Expression, type SortKey } from "../tree/index.js";
import { readAlias } from "./keywords.js";
import type { Token } from "./lexer.js";
import { booleanLiteral, readText, stringLiteral } from "./literals.js";
import { readPrimary } from "./primaries.js";
import { readQuery, seesQuery } from "./queries.js";
import type { Tokens } from "./tokens.js";

const LEVELS: readonly (readonly string[])[] = [
  ["=", "==", "<>", "!=", "<", "<=", ">", ">=", "!<", "!>", "<=>"],
  ["|"],
  ["^"],
  ["&"],
  ["<<", ">>", ">>>"],
  ["+", "-", "||"],
  ["*", "/", "%", "DIV"],
];
const LEVEL_OF = new Map(LEVELS.flatMap((operators, level) => operators.map((operator) => [operator, level])));
const FUNCTION_OF: Readonly<Record<string, string>> = { "==": "=", "!<": ">=", "!>": "<=", "||": "concat" };
const UNARY: Readonly<Record<string, string>> = { "-": "-", "+": "positive", "~": "~" };
const PREDICATES = new Set(["BETWEEN", "IN", "LIKE", "ILIKE", "RLIKE", "REGEXP"]);

export function readExpression(tokens: Tokens): Expression {
  return tokens.nested(() => readChain(tokens, "OR", () => readChain(tokens, "AND", () => readNot(tokens))));
}

export function readExpressions(tokens: Tokens): Expression[] {
  return tokens.list(() => readExpression(tokens));
}

/** An expression with its alias, if it has one. */
export function readNamedExpression(tokens: Tokens): Expression {
  const first = tokens.peek();
  const child = readExpression(tokens);
  if (tokens.sees("AS", "(")) {
    tokens.next();
    return { kind: "alias", child, names: tokens.nameList(), at: tokens.placeFrom(first) };
  }
  const name = readAlias(tokens);
  return name === undefined ? child : { kind: "alias", child, names: [name], at: tokens.placeFrom(first) };
}

export function readSortKeys(tokens: Tokens): SortKey[] {
  return tokens.list(() => ({ expression: readExpression(tokens), ...readDirection(tokens) }));
}

export function readDirection(tokens: Tokens): Omit<SortKey, "expression"> {
  const descending = tokens.acceptAny("ASC", "DESC") === "DESC";
  if (tokens.accept("NULLS", "FIRST")) return { descending, nullsFirst: true };
  return { descending, nullsFirst: !tokens.accept("NULLS", "LAST") && !descending };
}

/** A call whose text began at `first` and has just ended. */
export function callFrom(tokens: Tokens, first: Token, name: string, ...args: Expression[]): Call {
  return { kind: "call", name, args, at: tokens.placeFrom(first) };
}

/** A chain of AND or OR becomes a balanced tree, as in Spark, so that a long one is not deep. */
function readChain(tokens: Tokens, operator: "AND" | "OR", operand: () => Expression): Expression {
  const first = tokens.peek();
  const balance = (operands: Expression[]): Expression => {
    if (operands.length === 1) return operands[0];
    const half = Math.ceil(operands.length / 2);
    const [left, right] = [operands.slice(0, half), operands.slice(half)].map(balance);
    return callFrom(tokens, first, operator.toLowerCase(), left, right);
  };
  return balance(tokens.list(operand, operator));
}

function readNot(tokens: Tokens): Expression {
  const first = tokens.peek();
  if (!tokens.acceptAny("NOT", "!")) return readPredicate(tokens);
  const operand = tokens.nested(() => readNot(tokens));
  return callFrom(tokens, first, "not", operand);
}

function readPredicate(tokens: Tokens): Expression {
  const first = tokens.peek();
  const value = readOperation(tokens);
  const isTest = tokens.accept("IS");
  if (!isTest && !PREDICATES.has(tokens.peek(tokens.sees("NOT") ? 1 : 0).key)) return value;
  let negated = tokens.accept("NOT");
  let test: Expression;
  if (!isTest) {
    const keyword = tokens.next().key;
    const isQuantified = ["ANY", "SOME", "ALL"].some((quantifier) => tokens.sees(quantifier, "("));
    if (isQuantified && keyword.endsWith("LIKE")) return readLikeAny(tokens, first, keyword, value, negated);
    test = readComparison(tokens, keyword, value);
  } else if (tokens.acceptAny("NULL", "UNKNOWN")) {
    return callFrom(tokens, first, negated ? "isnotnull" : "isnull", value);
  } else if (tokens.sees("TRUE") || tokens.sees("FALSE")) {
    test = call("<=>", value, booleanLiteral(tokens.next().key === "TRUE"));
  } else {
    tokens.expect("DISTINCT", "FROM");
    test = call("<=>", value, readOperation(tokens));
    negated = !negated;
  }
  const placed = { ...test, at: tokens.placeFrom(first) };
  return negated ? callFrom(tokens, first, "not", placed) : placed;
}

function readComparison(tokens: Tokens, keyword: string, value: Expression): Expression {
  if (keyword === "IN") return tokens.parenthesised(() => readIn(tokens, value));
  const operand = readOperation(tokens);
  if (keyword === "BETWEEN") {
    tokens.expect("AND");
    return call("between", value, operand, readOperation(tokens));
  }
  if (!keyword.endsWith("LIKE")) return call("rlike", value, operand);
  const escapes = tokens.accept("ESCAPE") ? [stringLiteral(readText(tokens))] : [];
  return call(keyword.toLowerCase(), value, operand, ...escapes);
}

function readIn(tokens: Tokens, value: Expression): Expression {
  if (!seesQuery(tokens)) return { kind: "call", name: "in", args: [value, ...readExpressions(tokens)] };
  const values = value.kind === "call" && value.name === "row" ? value.args : [value];
  return { kind: "subquery", form: "in", values, query: readQuery(tokens) };
}

/** `x NOT LIKE ANY (a, b)` is a call of `notlikeany`, which the analyzer spells out. */
function readLikeAny(tokens: Tokens, first: Token, keyword: string, value: Expression, negated: boolean): Expression {
  const quantifier = tokens.next().key === "ALL" ? "all" : "any";
  const operands = [value, ...tokens.parenthesised(() => readExpressions(tokens))];
  const args = keyword === "ILIKE" ? operands.map((operand) => call("lower", operand)) : operands;
  return { kind: "call", name: `${negated ? "not" : ""}like${quantifier}`, args, at: tokens.placeFrom(first) };
}

/** An expression without predicates, NOT, AND and OR, whose operators are of `lowestLevel` or above. */
export function readOperation(tokens: Tokens, lowestLevel = 0): Expression {
  const first = tokens.peek();
  let left = readUnary(tokens);
  for (;;) {
    const { key } = tokens.peek();
    const level = LEVEL_OF.get(key);
    if (level === undefined || level < lowestLevel) return left;
    if (tokens.sees("&", "&")) throw tokens.error("PARSE_SYNTAX_ERROR", "SQL has no &&. Write AND.");
    if (tokens.sees("==", "=") || tokens.sees("!=", "="))
      throw tokens.error("PARSE_SYNTAX_ERROR", `SQL has no ${key}=. Write ${key}.`);
    tokens.next();
    const right = readOperation(tokens, level + 1);
    left = callFrom(tokens, first, FUNCTION_OF[key] ?? key.toLowerCase(), left, right);
  }
}

function readUnary(tokens: Tokens): Expression {
  const first = tokens.peek();
  const isNegativeNumber = first.key === "-" && tokens.peek(1).kind === "number";
  if (first.kind !== "symbol" || !(first.key in UNARY) || isNegativeNumber) return readPrimary(tokens);
  tokens.next();
  const operand = tokens.nested(() => readUnary(tokens));
  return callFrom(tokens, first, UNARY[first.key], operand);
}
