/** The operands of operators: names, literals, CASE, casts, subqueries and what stands in parentheses. */
import { type ColumnName, call, type Expression, type Star } from "../tree/index.js";
import { readCall } from "./calls.js";
import { callFrom, readExpression, readNamedExpression, readOperation } from "./expressions.js";
import { seesClause } from "./keywords.js";
import type { Token } from "./lexer.js";
import { readLiteral, readQualifiedName, readType, stringLiteral } from "./literals.js";
import { readQuery, seesQuery } from "./queries.js";
import type { Tokens } from "./tokens.js";

export function readPrimary(tokens: Tokens): Expression {
  const first = tokens.peek();
  let operand = readOperand(tokens);
  operand = operand.at === undefined ? { ...operand, at: tokens.placeFrom(first) } : operand;
  for (;;) {
    const longer = readSuffix(tokens, first, operand);
    if (longer === undefined) return operand;
    operand = longer;
  }
}

function readSuffix(tokens: Tokens, first: Token, operand: Expression): Expression | undefined {
  if (tokens.accept("[")) {
    const index = tokens.nested(() => readOperation(tokens));
    tokens.expect("]");
    return callFrom(tokens, first, "[]", operand, index);
  }
  if (tokens.accept("::")) return { kind: "cast", child: operand, type: readType(tokens), at: tokens.placeFrom(first) };
  if (tokens.sees("COLLATE") && tokens.seesName(1)) throw tokens.refusal("COLLATE");
  if (tokens.sees(":")) throw tokens.refusal("A path into a VARIANT", "For JSON text, use get_json_object.");
  if (!tokens.accept(".")) return undefined;
  if (operand.kind !== "column") return callFrom(tokens, first, ".", operand, stringLiteral(tokens.name()));
  if (tokens.accept("*")) return { ...readStar(tokens), target: operand.parts, at: tokens.placeFrom(first) };
  const parts = [...operand.parts, tokens.name()];
  if (tokens.sees("(")) throw tokens.refusal(`The qualified function ${parts.join(".")}`);
  return { kind: "column", parts, at: tokens.placeFrom(first) };
}

function readOperand(tokens: Tokens): Expression {
  const literal = readLiteral(tokens);
  if (literal !== undefined) return literal;
  if (tokens.sees("?") || tokens.sees(":")) return tokens.parameter();
  if (tokens.accept("*")) return readStar(tokens);
  if (seesLambda(tokens)) return readLambda(tokens);
  if (tokens.sees("(")) return tokens.parenthesised(() => readParenthesised(tokens));
  if (tokens.sees("CASE") && !isNameHere(tokens)) return readCase(tokens);
  if (tokens.sees("CAST", "(") || tokens.sees("TRY_CAST", "(")) return readCast(tokens);
  if (tokens.sees("EXISTS", "(") && seesQuery(tokens, 2)) {
    tokens.next();
    return { kind: "subquery", form: "exists", values: [], query: tokens.parenthesised(() => readQuery(tokens)) };
  }
  if (tokens.sees("IDENTIFIER", "(")) return { kind: "column", parts: readQualifiedName(tokens) };
  if (!tokens.seesName() || startsNextClause(tokens)) throw tokens.syntaxError("an expression");
  return tokens.peek(1).key === "(" ? readCall(tokens) : { kind: "column", parts: [tokens.name()] };
}

/** Whether the next word can only be a column's name, to judge by what follows it. */
function isNameHere(tokens: Tokens): boolean {
  const { kind, key } = tokens.peek(1);
  return kind === "end" || (kind === "symbol" && !["(", "-", "+", "?", ":"].includes(key)) || key === "FROM";
}

/** Spark would take the FROM of `SELECT a, FROM t` as a column, and then fail further from the mistake. */
function startsNextClause(tokens: Tokens): boolean {
  const isClause = ["FROM", "WHERE", "SELECT"].includes(tokens.peek().key) && seesClause(tokens);
  return isClause && !isNameHere(tokens) && !["AS", "IS", "IN"].includes(tokens.peek(1).key);
}

function readStar(tokens: Tokens): Star {
  if (!tokens.sees("EXCEPT", "(") || seesQuery(tokens, 2)) return { kind: "star" };
  tokens.next();
  return { kind: "star", except: tokens.parenthesised(() => tokens.list(() => readColumnName(tokens))) };
}

export function readColumnName(tokens: Tokens): ColumnName {
  const first = tokens.peek();
  return { kind: "column", parts: tokens.dottedName(), at: tokens.placeFrom(first) };
}

function seesLambda(tokens: Tokens): boolean {
  return tokens.peek(tokens.sees("(") ? tokens.pastParentheses(0) : 1).key === "->";
}

function readLambda(tokens: Tokens): Expression {
  const parameters = tokens.sees("(") ? tokens.nameList() : [tokens.name()];
  tokens.expect("->");
  return { kind: "lambda", parameters, body: readExpression(tokens) };
}

/** `(a, b)` is a call of `row`, which the analyzer makes a struct of. */
function readParenthesised(tokens: Tokens): Expression {
  if (seesQuery(tokens)) return { kind: "subquery", form: "scalar", values: [], query: readQuery(tokens) };
  const items = tokens.list(() => readNamedExpression(tokens));
  if (items.length > 1) return { kind: "call", name: "row", args: items };
  if (items[0].kind === "alias") throw tokens.syntaxError("',' after an alias in parentheses");
  return items[0];
}

function readCase(tokens: Tokens): Expression {
  tokens.expect("CASE");
  const subject = tokens.sees("WHEN") ? undefined : readExpression(tokens);
  const args: Expression[] = [];
  do {
    tokens.expect("WHEN");
    const test = readExpression(tokens);
    tokens.expect("THEN");
    args.push(subject === undefined ? test : call("=", subject, test), readExpression(tokens));
  } while (tokens.sees("WHEN"));
  if (tokens.accept("ELSE")) args.push(readExpression(tokens));
  tokens.expect("END");
  return { kind: "call", name: "case", args };
}

function readCast(tokens: Tokens): Expression {
  const orNull = tokens.next().key === "TRY_CAST";
  return tokens.parenthesised(() => {
    const child = readExpression(tokens);
    tokens.expect("AS");
    return { kind: "cast", child, type: readType(tokens), orNull };
  });
}
