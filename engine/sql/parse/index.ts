/** Reads Spark SQL by recursive descent. Every part of the tree knows its place in the text. */
import type { Expression, Statement } from "../tree/index.js";
import { AnalysisException, type SqlSettings } from "../types/index.js";
import { readStatement } from "./commands.js";
import { readNamedExpression } from "./expressions.js";
import { type Parameters, Tokens } from "./tokens.js";

export type { Parameters } from "./tokens.js";

/** A parameter takes its place in the tree as the expression that it is, so its value is never read as SQL. */
export function parseStatement(text: string, settings: SqlSettings, parameters?: Parameters): Statement {
  return readAll(new Tokens(text, settings, parameters), readStatement);
}

/** An expression, which may be a star or have an alias. */
export function parseExpression(text: string, settings: SqlSettings): Expression {
  return readAll(new Tokens(text, settings), readNamedExpression);
}

export function parseTableName(text: string): string[] {
  return readAll(new Tokens(text, { timeZone: "UTC" }), (tokens) => tokens.dottedName());
}

/** A name as `F.col` takes it. Only dots and backquotes are special, so `unit price` needs no quotes. */
export function parseColumnName(text: string): Expression {
  if (text === "*") return { kind: "star" };
  if (text.endsWith(".*")) return { kind: "star", target: splitName(text.slice(0, -2)) };
  return { kind: "column", parts: splitName(text) };
}

function splitName(text: string): string[] {
  if (text === "") return [text];
  const parts: string[] = [];
  const part = /(?:`((?:[^`]|``)*)`|([^.`]+))(?:\.(?!$)|$)/y;
  while (part.lastIndex < text.length) {
    const match = part.exec(text);
    if (match === null) {
      const detail = `${text} is not a column's name. Write a part that holds a dot in backquotes.`;
      throw new AnalysisException("INVALID_ATTRIBUTE_NAME_SYNTAX", detail);
    }
    parts.push(match[2] ?? match[1].replaceAll("``", "`"));
  }
  return parts;
}

function readAll<T>(tokens: Tokens, rule: (tokens: Tokens) => T): T {
  const result = rule(tokens);
  tokens.expectEnd();
  return result;
}
