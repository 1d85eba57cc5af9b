/** Splits Spark SQL into tokens. Comments are dropped, and hints with them: no hint changes an answer. */
import { pointAt } from "../tree/index.js";
import { ParseException, unsupported } from "../types/index.js";

export interface Token {
  /** A `word` is a keyword or a bare name, and a `name` is in backquotes. */
  readonly kind: "word" | "name" | "string" | "number" | "symbol" | "end";
  /** The token without its quotes and escapes. */
  readonly value: string;
  /** What the grammar matches: a word in upper case, or a symbol. Empty for the other kinds. */
  readonly key: string;
  readonly start: number;
  readonly end: number;
}

/** The longest text that is read, in characters. */
export const MAX_SQL_LENGTH = 4_000_000;

const SPACE = /\s+|--(?:\\\n|[^\r\n])*/y;
const PATTERNS: readonly (readonly [Token["kind"], RegExp])[] = [
  ["string", /r'[^']*'|r"[^"]*"/iy],
  ["number", /(?:\d+[YSL]|(?:\d+\.\d*|\.\d+|\d+)(?:E[+-]?\d+)?(?:BD|[DF])?)(?!\w)/iy],
  ["word", /[\p{L}\p{N}_]+/uy],
  ["name", /`[^`]*(?:``[^`]*)*`/y],
  ["symbol", /<=>|>>>|<<|>>|<>|!=|==|<=|>=|!<|!>|\|\||\|>|->|=>|::|[-+*/%~&|^=<>!(),.;:?[\]]/y],
];

const ESCAPE = /\\(?:u([\da-fA-F]{4})|U([\da-fA-F]{8})|([01][0-7]{2})|(.))|''|""/gs;
/** `\%` and `\_` keep their backslash, for LIKE. */
const ESCAPED: Readonly<Record<string, string>> = {
  0: "\0",
  b: "\b",
  n: "\n",
  r: "\r",
  t: "\t",
  Z: "\x1a",
  "%": "\\%",
  _: "\\_",
};

export function tokenize(text: string): Token[] {
  checkText(text);
  const tokens: Token[] = [];
  let position = skipSpace(text, 0);
  while (position < text.length) {
    const token = readToken(text, position);
    tokens.push(token);
    position = skipSpace(text, token.end);
  }
  tokens.push({ kind: "end", value: "", key: "", start: text.length, end: text.length });
  return tokens;
}

function checkText(text: string): void {
  if (text.length > MAX_SQL_LENGTH) {
    throw unsupported(`SQL of more than ${MAX_SQL_LENGTH} characters`, "Put the data in a DataFrame.");
  }
  const variable = /\$\{[^\s{}]+\}/.exec(text);
  if (variable === null) return;
  const place = { text, start: variable.index, end: variable.index + variable[0].length };
  throw pointAt(unsupported("Substituting a variable into SQL", "Pass a parameter, such as :name."), place);
}

function skipSpace(text: string, from: number): number {
  let position = from;
  for (;;) {
    SPACE.lastIndex = position;
    if (SPACE.test(text)) position = SPACE.lastIndex;
    else if (text.startsWith("/*", position)) position = endOfComment(text, position);
    else return position;
  }
}

/** Comments nest. */
function endOfComment(text: string, start: number): number {
  const delimiter = /\/\*|\*\//g;
  delimiter.lastIndex = start;
  let depth = 0;
  for (let match = delimiter.exec(text); match !== null; match = delimiter.exec(text)) {
    depth += match[0] === "/*" ? 1 : -1;
    if (depth === 0) return delimiter.lastIndex;
  }
  const error = new ParseException("UNCLOSED_BRACKETED_COMMENT", "This comment is never closed.");
  throw pointAt(error, { text, start, end: start + 2 });
}

function readToken(text: string, start: number): Token {
  if (text[start] === "'" || text[start] === '"') return readString(text, start);
  for (const [kind, pattern] of PATTERNS) {
    pattern.lastIndex = start;
    const source = pattern.exec(text)?.[0];
    if (source === undefined) continue;
    const key = kind === "word" || kind === "symbol" ? source.toUpperCase() : "";
    const token = { kind, value: unquote(kind, source), key, start, end: start + source.length };
    if (kind !== "word" || /^\w+$/.test(source)) return token;
    const error = new ParseException("INVALID_IDENTIFIER", `Write the name ${source} in backquotes: \`${source}\`.`);
    throw pointAt(error, { text, start, end: token.end });
  }
  const detail = text[start] === "`" ? "This name is never closed." : `Syntax error at or near '${text[start]}'.`;
  throw pointAt(new ParseException("PARSE_SYNTAX_ERROR", detail), { text, start, end: start + 1 });
}

function unquote(kind: Token["kind"], source: string): string {
  if (kind === "string") return source.slice(2, -1);
  return kind === "name" ? source.slice(1, -1).replaceAll("``", "`") : source;
}

function readString(text: string, start: number): Token {
  const quote = text[start];
  for (let position = start + 1; position < text.length; position++) {
    const isDoubled = text[position] === quote && text[position + 1] === quote;
    if (text[position] === "\\" || isDoubled) position++;
    else if (text[position] === quote) {
      const value = replaceEscapes(text.slice(start + 1, position), quote);
      return { kind: "string", value, key: "", start, end: position + 1 };
    }
  }
  throw pointAt(new ParseException("PARSE_SYNTAX_ERROR", "This string is never closed."), { text, start, end: start });
}

function replaceEscapes(body: string, quote: string): string {
  return body.replace(ESCAPE, (match, short, long, octal, character) => {
    if (match[0] !== "\\") return match[0] === quote ? quote : match;
    if (character !== undefined) return ESCAPED[character] ?? character;
    const code = octal === undefined ? Number.parseInt(short ?? long, 16) : Number.parseInt(octal, 8);
    if (code > 0x10ffff) throw new ParseException("PARSE_SYNTAX_ERROR", `${match} is not a character.`);
    return String.fromCodePoint(code);
  });
}
