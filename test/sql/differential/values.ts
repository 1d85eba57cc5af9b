/** The edge values of each type, as Spark SQL text. */
import { type DataType, decimalText, parseType, sparkString, typeDdl } from "#engine/sql/types/index.js";

/** A seeded source of choices (mulberry32). */
export class Random {
  constructor(private state: number) {}

  next() {
    this.state = (this.state + 0x6d2b79f5) | 0;
    let bits = Math.imul(this.state ^ (this.state >>> 15), this.state | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  }

  below(limit: number) {
    return Math.floor(this.next() * limit);
  }

  chance(probability: number) {
    return this.next() < probability;
  }

  pick<T>(choices: readonly T[]) {
    return choices[this.below(choices.length)];
  }
}

const words = (text: string) => text.split(" ");
export const quoted = (texts: readonly string[]) => texts.map(sparkString);

const INTEGRAL = ["int", "int", "bigint", "bigint", "smallint", "tinyint"];
const DECIMAL = words("5,2 10,0 15,2 18,6 3,3 25,4 38,0 38,10 38,18 38,37").map((size) => `decimal(${size})`);
const NUMERIC = [...INTEGRAL, "double", "double", "double", "float", ...DECIMAL.slice(0, 3), "decimal"];
const YEAR_MONTH = ["interval year to month", "interval year", "interval month"];
const DAY_TIME = ["interval day to second", "interval day", "interval hour to minute", "interval second"];
const ATOMIC = [
  ...words("numeric numeric numeric int string string string boolean date timestamp timestamp_ntz binary void"),
  ...["year_month_interval", "day_time_interval"],
];
const ELEMENTS = words("int int string string double bigint date boolean decimal(5,2) timestamp");
const STRUCTS = ["struct<a:int,b:string>", "struct<a:double,b:array<int>>", "struct<x:int,y:string>"];

/** What each family of a signature stands for. A member may be a family itself. */
const FAMILIES: Record<string, string[]> = {
  integral: INTEGRAL,
  decimal: DECIMAL,
  numeric: NUMERIC,
  year_month_interval: YEAR_MONTH,
  day_time_interval: DAY_TIME,
  atomic: ATOMIC,
  element: ELEMENTS,
  key: ["string", "string", "int"],
  array: [...ELEMENTS, STRUCTS[0], "array<int>"].map((element) => `array<${element}>`),
  map: ["map<string,int>", "map<int,string>", "map<string,array<int>>"],
  struct: STRUCTS,
  orderable: words("atomic atomic atomic atomic atomic array struct"),
  any: words("atomic atomic atomic atomic atomic atomic array struct map"),
};

/** A type from its name, or some member of a family. */
export function pickType(name: string, random: Random): DataType {
  return name in FAMILIES ? pickType(random.pick(FAMILIES[name]), random) : parseType(name);
}

const SMALL = words("0 1 -1 2 3 -2 4 5 7 10 -7 12 15 25 31 64 100");
const FRACTIONS = words("0 1 -1 0.5 -0.5 1.5 2.5 -2.5 0.1 0.3 1.005 2.675 3.14159 -7.25 100 1234.5678 0.001");
const DATES = words(
  "2024-02-29 2023-02-28 2024-01-31 2023-12-31 2021-01-03 2024-03-10 2024-11-03 1970-01-01 1969-12-31 2000-06-15 " +
    "1900-03-01 1582-10-10 0001-01-01 9999-12-31",
);
const TIMES = words("00:00:00 23:59:59.999999 12:00:00 01:30:00 02:30:00 14:05:09.123 08:00:00.5");

export const TEXTS = [
  ...[
    "",
    " ",
    "a",
    "abc",
    "ABC",
    "Hello World",
    "  padded  ",
    "a,b,,c",
    "aXbXc",
    "banana",
    "it's",
    "50%_\\",
    "a\tb\nc",
  ],
  ...["héllo", "Straße", "İi", "ΟΔΟΣ", "日本語", "a😀b", "e\u0301", "null"],
];
export const NUMBER_TEXTS = [
  ...words("0 1 -1 +7 007 42 127 128 2147483648 9223372036854775808 1.5 -2.50 .5 5. 1.005 1e3 1E-2 12.5e1 1e40 1e400"),
  ...words("1d 2.5f 1,000 1_000 0x1F - . 1e NaN nan -NaN inf -Infinity true F yes 0.000000123 99999.995"),
  ...[" 12 ", "\t3\n", "1 2"],
];
export const DATE_TEXTS = [
  ...words(
    "2024-02-29 2023-02-29 2024-1-5 2024-03 2024 20240105 2024-13-01 2024/01/05 24-01-05 0000-01-01 -0044-03-15",
  ),
  ...words("+12345-01-01 2024-01-05T 2024-01-05x 2024-03-10T02:30:00 2024-01-05T10:20:30Z 2024-01-05T10:20:30.5+05:30"),
  ...[
    " 2024-01-05 ",
    "2024-01-05 7",
    "2024-01-05 7:8",
    "2024-11-03 01:30:00",
    "2024-01-05 24:00:00",
    "2024-01-05 noon",
  ],
  ...["2024-01-05 10:20:30.1234567", "2024-01-05 10:20:30 UTC", "2024-07-05 10:20:30 Europe/Oslo", "2024-01-05 10:20Z"],
  ...["2024-01-05 10:20:30-8", "2024-01-05 10:20:30 +0100", "2024-01-05 10:20:60", "2024-01-05 10:20:30."],
];

function decimal({ precision, scale }: { precision: number; scale: number }, random: Random, tame: boolean) {
  const digits = (count: number) => BigInt(Array.from({ length: count }, () => random.below(10)).join(""));
  const half = 5n * 10n ** BigInt(random.below(Math.min(scale + 1, precision)));
  const everyday = [0n, half, digits(Math.min(scale + 1, precision)), digits(Math.min(scale + 3, precision))];
  const extreme = [1n, 10n ** BigInt(precision) - 1n, digits(precision), digits(1 + random.below(precision))];
  const magnitude = random.pick(tame || random.chance(0.5) ? everyday : extreme);
  return `'${decimalText(random.chance(0.3) ? -magnitude : magnitude, scale)}'`;
}

/** With `tame`, it leaves out what is huge, such as a length that would fill the memory. */
export function pickValue(type: DataType, random: Random, tame: boolean): string {
  const typed = (text: string) => `CAST(${text} AS ${typeDdl(type)})`;
  const usually = (common: string[], rare: string[]) => random.pick(tame || random.chance(0.7) ? common : rare);
  const some = <T>(make: () => T) => Array.from({ length: random.below(5) }, make);
  if (type.kind === "void") return "NULL";
  if (random.chance(0.12)) return typed("NULL");
  switch (type.kind) {
    case "boolean":
      return random.pick(["true", "false"]);
    case "tinyint":
      return `${usually(SMALL, words("127 -128"))}Y`;
    case "smallint":
      return `${usually(SMALL, words("32767 -32768 255"))}S`;
    case "int":
      return usually(SMALL, words("2147483647 -2147483648 65536 1000000 -999"));
    case "bigint":
      return `${usually(SMALL, words("9223372036854775807 -9223372036854775808 4294967296 9007199254740993 1704067200"))}L`;
    case "float":
      return typed(`'${usually(FRACTIONS, words("NaN Infinity -Infinity -0.0 3.4028235e38 1e-10 1e7 1.25e9"))}'`);
    case "double": {
      const rare = "NaN Infinity -Infinity -0.0 1.7976931348623157e308 4.9e-324 1e7 12345678.9 0.0001 1e-10 3e18 -1e21";
      return typed(`'${usually(FRACTIONS, words(rare))}'`);
    }
    case "decimal":
      return typed(decimal(type, random, tame));
    case "string":
      return sparkString(random.pick(random.pick([TEXTS, TEXTS, TEXTS, NUMBER_TEXTS, DATE_TEXTS])));
    case "binary":
      return `X'${random.pick(["", "61", "616263", "00", "C3A9", "3132", "FF00FE"])}'`;
    case "date":
      return `DATE '${random.pick(DATES)}'`;
    case "timestamp":
    case "timestamp_ntz":
      return `${type.kind.toUpperCase()} '${random.pick(DATES)} ${random.pick(TIMES)}'`;
    case "year_month_interval":
      return typed(`INTERVAL '${random.pick(words("0-0 0-1 1-0 -0-1 2-6 -10-11"))}' YEAR TO MONTH`);
    case "day_time_interval": {
      const text = random.pick(["0 0:0:0", "1 0:0:0", "-1 0:0:0", "0 1:30:0", "-0 0:0:1.5", "31 23:59:59.999999"]);
      return typed(`INTERVAL '${text}' DAY TO SECOND`);
    }
    case "interval":
      return `make_interval(${random.pick(["0", "1, 2", "0, -1, 0, 3", "0, 0, 0, 1, 25, 0, 1.5", "0, 0, 0, 0, 0, -1, -0.5"])})`;
    case "array": {
      const items = some(() => pickValue(type.element, random, tame));
      return typed(`array(${(random.chance(0.3) ? [...items, ...items.slice(0, 1)] : items).join(", ")})`);
    }
    case "map": {
      const keys = new Set(some(() => pickValue(type.key, random, true)).filter((key) => !key.includes("NULL")));
      return typed(`map(${[...keys].map((key) => `${key}, ${pickValue(type.value, random, tame)}`).join(", ")})`);
    }
    case "struct":
      return `named_struct(${type.fields.map((field) => `'${field.name}', ${pickValue(field.type, random, tame)}`).join(", ")})`;
  }
}
