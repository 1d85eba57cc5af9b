/** Literals, types, and names that are given as strings. */
import { atPlace, type Expression, literal } from "../tree/index.js";
import {
  BOOLEAN,
  type DataType,
  INTERVAL_FIELDS,
  intervalLiteral,
  type Literal,
  numberLiteral,
  parseType,
  rangeIntervalLiteral,
  STRING,
  typedLiteral,
  VOID,
} from "../types/index.js";
import { Tokens } from "./tokens.js";

const LITERAL_PREFIXES = new Set(["DATE", "TIME", "TIMESTAMP", "TIMESTAMP_NTZ", "TIMESTAMP_LTZ", "INTERVAL", "X"]);
const INTERVAL_UNIT = /^(YEAR|MONTH|WEEK|DAY|HOUR|MINUTE|(MILLI|MICRO|NANO)?SECOND)S?$/;

export function stringLiteral(value: string): Expression {
  return literal({ type: STRING, value });
}

export function booleanLiteral(value: boolean): Expression {
  return literal({ type: BOOLEAN, value });
}

/** The literal that comes next, if one does. */
export function readLiteral(tokens: Tokens): Expression | undefined {
  const first = tokens.peek();
  const value = atPlace(tokens.placeFrom(first), () => readValue(tokens));
  return value && { ...literal(value), at: tokens.placeFrom(first) };
}

function readValue(tokens: Tokens): Literal | undefined {
  const { kind, key } = tokens.peek();
  if (kind === "string") return { type: STRING, value: tokens.string() };
  if (kind === "number") return numberLiteral(tokens.next().value);
  if (key === "-" && tokens.peek(1).kind === "number") return numberLiteral(tokens.next().value + tokens.next().value);
  if (tokens.accept("NULL")) return { type: VOID, value: null };
  if (tokens.acceptAny("TRUE", "FALSE")) return { type: BOOLEAN, value: key === "TRUE" };
  if (key === "INTERVAL" && seesIntervalPart(tokens, 1)) return readInterval(tokens);
  if (!LITERAL_PREFIXES.has(key) || tokens.peek(1).kind !== "string") return undefined;
  if (key === "TIME") throw tokens.refusal("The type TIME");
  return typedLiteral(tokens.next().key, tokens.string(), tokens.settings);
}

/** Whether an amount and its unit stand `ahead`. */
function seesIntervalPart(tokens: Tokens, ahead: number): boolean {
  const amount = ["+", "-"].includes(tokens.peek(ahead).key) ? ahead + 1 : ahead;
  return ["number", "string"].includes(tokens.peek(amount).kind) && INTERVAL_UNIT.test(tokens.peek(amount + 1).key);
}

function readInterval(tokens: Tokens): Literal {
  tokens.expect("INTERVAL");
  const parts: [string, string][] = [];
  while (seesIntervalPart(tokens, 0)) {
    const negated = tokens.acceptAny("+", "-") === "-";
    const [amount, unit] = [tokens.next().value, tokens.next().key];
    if (parts.length === 0 && tokens.accept("TO")) return rangeIntervalLiteral(amount, unit, tokens.name(), negated);
    parts.push([negated ? `-${amount}`.replace("--", "") : amount, unit]);
  }
  return intervalLiteral(parts);
}

/** Finds where the type ends, and leaves its meaning to `parseType`. */
export function readType(tokens: Tokens): DataType {
  const first = tokens.peek();
  tokens.name();
  if (first.key === "INTERVAL") {
    const fields = INTERVAL_FIELDS.map((field) => field.toUpperCase());
    if (tokens.acceptAny(...fields) && tokens.accept("TO")) tokens.name();
  } else if (["ARRAY", "MAP", "STRUCT"].includes(first.key)) {
    let open = 0;
    do {
      const { key } = tokens.next();
      open += key.split("<").length - key.split(">").length;
    } while (open > 0);
  } else if (tokens.sees("(")) {
    tokens.parenthesised(() => tokens.list(() => tokens.next()));
  }
  if (tokens.sees("COLLATE")) throw tokens.refusal("COLLATE");
  const place = tokens.placeFrom(first);
  return atPlace(place, () => parseType(tokens.text.slice(place.start, place.end)));
}

/** A string, or a parameter that holds one. */
export function readText(tokens: Tokens): string {
  if (!tokens.sees("?") && !tokens.sees(":")) return tokens.string();
  const first = tokens.peek();
  const given = tokens.parameter();
  if (given.kind === "literal" && given.type.kind === "string" && given.value !== null) return given.value as string;
  throw tokens.error("NOT_A_CONSTANT_STRING.WRONG_TYPE", "This parameter must be a string.", first);
}

/** A name with dots, perhaps given as `IDENTIFIER('a.b')` or `IDENTIFIER(:parameter)`. */
export function readQualifiedName(tokens: Tokens): string[] {
  if (!tokens.sees("IDENTIFIER", "(")) return tokens.dottedName();
  tokens.next();
  const text = tokens.parenthesised(() => tokens.list(() => readText(tokens), "||").join(""));
  const inner = new Tokens(text, tokens.settings);
  const name = inner.dottedName();
  inner.expectEnd();
  return name;
}
