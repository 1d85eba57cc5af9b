import {
  arrayType,
  type DataType,
  type DecimalType,
  decimalType,
  INTERVAL_FIELDS,
  type IntervalField,
  intervalType,
  MAX_PRECISION,
  mapType,
  type SimpleType,
  type StructField,
  structType,
} from "./data-type.js";
import { AnalysisException, ParseException, unsupported } from "./errors.js";

const SPELLINGS: Readonly<Record<Exclude<SimpleType["kind"], "interval">, string[]>> = {
  void: ["void"],
  boolean: ["boolean"],
  tinyint: ["tinyint", "byte"],
  smallint: ["smallint", "short"],
  int: ["int", "integer"],
  bigint: ["bigint", "long"],
  float: ["float", "real"],
  double: ["double"],
  string: ["string"],
  binary: ["binary"],
  date: ["date"],
  timestamp: ["timestamp", "timestamp_ltz"],
  timestamp_ntz: ["timestamp_ntz"],
};
const SIMPLE_TYPES = new Map(
  Object.entries(SPELLINGS).flatMap(([kind, names]) => names.map((name) => [name, { kind } as SimpleType])),
);
const UNSUPPORTED_TYPES = new Set(["variant", "time", "geometry", "geography"]);

/** Reads a type such as `decimal(10, 2)` or `array<struct<a: int>>`. */
export function parseType(text: string): DataType {
  const reader = new DdlReader(text);
  return reader.finish(reader.type());
}

/** Reads columns, written as `a INT, b STRING` or as `struct<a: int, b: string>`. */
export function parseSchema(text: string): readonly StructField[] {
  const reader = new DdlReader(text);
  return reader.finish(/^\s*struct\s*</i.test(text) ? reader.struct() : reader.fields());
}

class DdlReader {
  private readonly tokens: string[];
  private position = 0;

  constructor(private readonly text: string) {
    this.tokens = text.match(/`(?:[^`]|``)*`|'(?:[^'\\]|\\.)*'|[\p{L}\p{N}_]+|\S/gu) ?? [];
  }

  finish<T>(result: T): T {
    if (this.position < this.tokens.length) throw this.syntaxError();
    return result;
  }

  type(): DataType {
    if (this.peek() === "struct") return structType(this.struct());
    const name = this.next().toLowerCase();
    switch (name) {
      case "decimal":
      case "dec":
      case "numeric":
        return this.decimal();
      case "char":
      case "character":
      case "varchar":
        // Outside a table's definition, Spark takes these as strings of any length.
        this.between("(", ")", () => this.integer());
        return { kind: "string" };
      case "interval":
        return this.interval();
      case "array":
        return this.between("<", ">", () => arrayType(this.type()));
      case "map":
        return this.between("<", ">", () => {
          const key = this.type();
          this.expect(",");
          return mapType(key, this.type());
        });
    }
    const simple = SIMPLE_TYPES.get(name);
    if (simple !== undefined) return simple;
    if (UNSUPPORTED_TYPES.has(name)) throw unsupported(`The type ${name.toUpperCase()}`);
    throw new ParseException("UNSUPPORTED_DATATYPE", `Unsupported data type "${name.toUpperCase()}".`);
  }

  struct(): StructField[] {
    this.expect("struct");
    return this.between("<", ">", () => (this.peek() === ">" ? [] : this.fields()));
  }

  fields(): StructField[] {
    const fields: StructField[] = [];
    do {
      const name = this.identifier();
      this.accept(":");
      fields.push({ name, type: this.type() });
      if (this.accept("not")) this.expect("null");
      if (this.accept("comment")) this.next();
    } while (this.accept(","));
    return fields;
  }

  private identifier(): string {
    if (!/^(`.|[\p{L}\p{N}_])/su.test(this.peek() ?? "")) throw this.syntaxError();
    const token = this.next();
    return token.startsWith("`") ? token.slice(1, -1).replaceAll("``", "`") : token;
  }

  private decimal(): DecimalType {
    if (this.peek() !== "(") return decimalType(10, 0);
    const type = this.between("(", ")", () => decimalType(this.integer(), this.accept(",") ? this.integer() : 0));
    if (type.precision > MAX_PRECISION) {
      const detail = `Decimal precision ${type.precision} exceeds max precision ${MAX_PRECISION}.`;
      throw new AnalysisException("DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION", detail);
    }
    if (type.precision === 0 || type.scale > type.precision) {
      throw new ParseException("UNSUPPORTED_DATATYPE", `DECIMAL(${type.precision},${type.scale}) has too few digits.`);
    }
    return type;
  }

  private interval(): DataType {
    const start = this.intervalField();
    if (start === undefined) return { kind: "interval" };
    if (!this.accept("to")) return intervalType(start);
    const end = this.intervalField();
    const ascends = end !== undefined && INTERVAL_FIELDS.indexOf(start) < INTERVAL_FIELDS.indexOf(end);
    if (!ascends || intervalType(start).kind !== intervalType(end).kind) throw this.syntaxError();
    return intervalType(start, end);
  }

  private intervalField(): IntervalField | undefined {
    return INTERVAL_FIELDS.find((field) => this.accept(field));
  }

  private integer(): number {
    if (!/^\d+$/.test(this.peek() ?? "")) throw this.syntaxError();
    return Number(this.next());
  }

  private between<T>(open: string, close: string, read: () => T): T {
    this.expect(open);
    const result = read();
    this.expect(close);
    return result;
  }

  private peek(): string | undefined {
    return this.tokens[this.position]?.toLowerCase();
  }

  private next(): string {
    if (this.position === this.tokens.length) throw this.syntaxError();
    return this.tokens[this.position++];
  }

  private accept(token: string): boolean {
    if (this.peek() !== token) return false;
    this.position++;
    return true;
  }

  private expect(token: string): void {
    if (!this.accept(token)) throw this.syntaxError();
  }

  private syntaxError(): ParseException {
    const place = this.position < this.tokens.length ? `'${this.tokens[this.position]}'` : "the end";
    return new ParseException("PARSE_SYNTAX_ERROR", `Syntax error at ${place} of "${this.text}".`);
  }
}
