/** The parser's position in a text, and the small steps that its rules are made of. */
import { type Expression, type Place, pointAt } from "../tree/index.js";
import { AnalysisException, ParseException, type SqlSettings, unsupported } from "../types/index.js";
import { type Token, tokenize } from "./lexer.js";

/** The values of `?`, in order, or of `:name`. */
export type Parameters = readonly Expression[] | Readonly<Record<string, Expression>>;

/** How deep parentheses, calls and subqueries may nest. */
export const MAX_NESTING = 200;

export class Tokens {
  private readonly tokens: Token[];
  /** For the index of each opening parenthesis, that of its closing one. */
  private readonly closers = new Map<number, number>();
  private index = 0;
  private nesting = 0;
  private positionalsUsed = 0;

  constructor(
    readonly text: string,
    readonly settings: SqlSettings,
    private readonly parameters: Parameters = [],
  ) {
    this.tokens = tokenize(text);
    const open: number[] = [];
    for (const [index, { key }] of this.tokens.entries()) {
      if (key === "(") open.push(index);
      if (key === ")") this.closers.set(open.pop() ?? -1, index);
      if (open.length > MAX_NESTING) throw this.tooDeep(this.tokens[index]);
    }
  }

  peek(ahead = 0): Token {
    return this.tokens[Math.min(this.index + ahead, this.tokens.length - 1)];
  }

  next(): Token {
    const token = this.peek();
    if (token.kind === "end") throw this.syntaxError();
    this.index++;
    return token;
  }

  /** Whether these keywords or symbols come next, in this order. */
  sees(...keys: string[]): boolean {
    return keys.every((key, ahead) => this.peek(ahead).key === key);
  }

  seesName(ahead = 0): boolean {
    const { kind } = this.peek(ahead);
    return kind === "word" || kind === "name";
  }

  /** How far ahead the token is that follows the parentheses which open `ahead`. */
  pastParentheses(ahead: number): number {
    return (this.closers.get(this.index + ahead) ?? this.tokens.length) + 1 - this.index;
  }

  accept(...keys: string[]): boolean {
    if (!this.sees(...keys)) return false;
    this.index += keys.length;
    return true;
  }

  /** Takes the next token if it is any one of these. */
  acceptAny<Key extends string>(...keys: Key[]): Key | undefined {
    return keys.find((key) => this.accept(key));
  }

  expect(...keys: string[]): void {
    for (const key of keys) {
      if (!this.accept(key)) throw this.syntaxError(/\w/.test(key) ? key : `'${key}'`);
    }
  }

  expectEnd(): void {
    while (this.accept(";"));
    if (this.peek().kind === "end") return;
    if (this.tokens[this.index - 1]?.key === ";") throw this.syntaxError("one statement only");
    throw this.syntaxError();
  }

  name(): string {
    if (!this.seesName()) throw this.syntaxError("a name");
    return this.next().value;
  }

  dottedName(): string[] {
    return this.list(() => this.name(), ".");
  }

  nameList(): string[] {
    return this.parenthesised(() => this.list(() => this.name()));
  }

  /** Strings that stand side by side are one string. */
  string(): string {
    if (this.peek().kind !== "string") throw this.syntaxError("a string");
    let value = "";
    while (this.peek().kind === "string") value += this.next().value;
    return value;
  }

  list<T>(item: () => T, separator = ","): T[] {
    const items = [item()];
    while (this.accept(separator)) items.push(item());
    return items;
  }

  parenthesised<T>(inside: () => T): T {
    this.expect("(");
    const result = inside();
    this.expect(")");
    return result;
  }

  /** Runs a rule that may come back to itself, and refuses to go so deep that the stack would overflow. */
  nested<T>(rule: () => T): T {
    if (++this.nesting > MAX_NESTING) throw this.tooDeep(this.peek());
    const result = rule();
    this.nesting--;
    return result;
  }

  /** The value of the `?` or `:name` that comes next. */
  parameter(): Expression {
    const first = this.next();
    const name = first.key === ":" ? this.name() : undefined;
    const key = name ?? this.positionalsUsed++;
    const fits = Array.isArray(this.parameters) === (name === undefined);
    if (fits && Object.hasOwn(this.parameters, key)) return (this.parameters as Record<string, Expression>)[key];
    const remedy = name === undefined ? "an array with a value for each `?`" : `an object with \`${name}\``;
    const error = new AnalysisException("UNBOUND_SQL_PARAMETER", `This parameter has no value. Pass ${remedy}.`);
    throw pointAt(error, this.placeFrom(first));
  }

  /** The text from `first` to the last token taken. */
  placeFrom(first: Token): Place {
    return { text: this.text, start: first.start, end: Math.max(first.end, this.tokens[this.index - 1]?.end ?? 0) };
  }

  syntaxError(expected?: string): ParseException {
    const token = this.peek();
    const near = token.kind === "end" ? "end of input" : `'${this.text.slice(token.start, token.end).slice(0, 40)}'`;
    return this.error(
      "PARSE_SYNTAX_ERROR",
      `Syntax error at or near ${near}${expected ? `: expected ${expected}` : ""}.`,
    );
  }

  error(errorClass: string, detail: string, first = this.peek()): ParseException {
    return pointAt(new ParseException(errorClass, detail), this.placeFrom(first));
  }

  /** Refuses, by name, what Spark reads at this place and Kindling does not translate. */
  refusal(what: string, remedy?: string): AnalysisException {
    return pointAt(unsupported(what, remedy), this.placeFrom(this.peek()));
  }

  private tooDeep(token: Token): AnalysisException {
    return pointAt(unsupported(`SQL that nests more than ${MAX_NESTING} deep`), this.placeFrom(token));
  }
}
