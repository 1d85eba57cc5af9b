/** Bitwise operators, and numbers written in other bases. */
import {
  BIGINT,
  bind,
  commonType,
  type DataType,
  duckType,
  INT,
  isIntegral,
  lambda,
  raise,
  unsupported,
} from "../../types/index.js";
import {
  type DuckCall,
  type FunctionDefinition,
  type Implementation,
  infix,
  type Overloads,
  scalar,
} from "../definition.js";
import { written } from "./comparison.js";

function bitwise(duck: string): Overloads {
  const coerce: Implementation["coerce"] = ({ givenTypes }) => {
    const common = commonType(givenTypes) as DataType;
    return common.kind === "void" ? [INT, INT] : [common, common];
  };
  const parsing: Implementation = {
    duck,
    coerce: ({ givenTypes }) => (givenTypes.some(isIntegral) ? [BIGINT, BIGINT] : undefined),
  };
  return {
    "integral, integral -> $0": { coerce, duck },
    "exact string, integral -> $0": parsing,
    "integral, exact string -> $0": parsing,
  };
}

/** Java uses only the low bits of the distance. DuckDB shifts a BIT without regard to sign or overflow. */
function shift(operator: "<<" | ">>", throughBits: boolean): Overloads {
  const duck = ([value, distance]: string[], { type }: DuckCall): string => {
    const places = `(${distance} & ${type.kind === "int" ? 31 : 63})`;
    return `CAST(${throughBits ? `CAST(${value} AS BIT)` : value} ${operator} ${places} AS ${duckType(type)})`;
  };
  return { "int, int -> int": duck, "exact bigint, int -> bigint": duck };
}

const SHIFTS = [
  ["<<", "shiftleft", "An integer's bits moved left.", shift("<<", true)],
  [">>", "shiftright", "An integer's bits moved right, keeping its sign.", shift(">>", false)],
  [">>>", "shiftrightunsigned", "An integer's bits moved right, with zeros coming in.", shift(">>", true)],
] as const;

const BITS: Readonly<Record<string, number>> = { tinyint: 8, smallint: 16, int: 32, bigint: 64 };

function bitGet([value, position]: string[], { types }: DuckCall): string {
  const size = BITS[types[0].kind];
  const outside = raise(
    "INVALID_PARAMETER_VALUE.BIT_POSITION_RANGE",
    `The position {} is not in [0, ${size}).`,
    position,
  );
  const isOutside = `${value} IS NOT NULL AND ${position} NOT BETWEEN 0 AND ${size - 1}`;
  return `CASE WHEN ${isOutside} THEN ${outside} ELSE CAST((${value} >> (${position} & 63)) & 1 AS TINYINT) END`;
}

const DIGITS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const TWO_TO_64 = 2n ** 64n;

/** Spark reads the digits up to the first that is not of the base, as an unsigned 64-bit number. */
function convertBase([text]: string[], { constants }: DuckCall): string {
  const [from, to] = [constants[1], constants[2]].map(Number);
  if (![from, Math.abs(to)].every((base) => base >= 2 && base <= DIGITS.length)) return "CAST(NULL AS VARCHAR)";
  if (to < 0) throw unsupported("`conv` to a negative base");
  const digits = `regexp_extract(upper(trim(${text})), '^-?([${DIGITS.slice(0, from)}]*)', 1)`;
  const addDigit = lambda(2, ([sum, digit]) => `least(${sum} * ${from} + ${digit}, ${TWO_TO_64})`);
  const values = `list_transform(regexp_extract_all(${digits}, '.'), ${lambda(1, ([digit]) => `CAST(strpos('${DIGITS}', ${digit}) - 1 AS HUGEINT)`)})`;
  return bind([`list_reduce(${values}, ${addDigit}, CAST(0 AS HUGEINT))`], ([magnitude]) => {
    const negated = `CASE WHEN ${magnitude} >= ${TWO_TO_64 / 2n} THEN ${TWO_TO_64 - 1n} ELSE (${TWO_TO_64} - ${magnitude}) % ${TWO_TO_64} END`;
    const written = bind(
      [`CASE WHEN starts_with(trim(${text}), '-') THEN ${negated} ELSE ${magnitude} END`],
      ([value]) => {
        const leading = `CASE WHEN ${value} >= ${to} THEN to_base(CAST(${value} // ${to} AS BIGINT), ${to}) ELSE '' END`;
        return `${leading} || to_base(CAST(${value} % ${to} AS BIGINT), ${to})`;
      },
    );
    const overflow = raise("ARITHMETIC_OVERFLOW", "The number {} does not fit in 64 bits.", text);
    return `CASE WHEN ${magnitude} = ${TWO_TO_64} THEN ${overflow} WHEN trim(${text}) <> '' THEN ${written} END`;
  });
}

export const BIT_FUNCTIONS: readonly FunctionDefinition[] = [
  scalar("&", "The bits that are set in both integers.", bitwise("($0 & $1)"), infix("&")),
  scalar("|", "The bits that are set in either integer.", bitwise("($0 | $1)"), infix("|")),
  scalar("^", "The bits that are set in just one of two integers.", bitwise("xor($0, $1)"), infix("^")),
  scalar(
    "~",
    "An integer with every bit flipped.",
    { "integral -> $0": "(~ $0)" },
    { ...written(([value]) => `~${value}`), spark: ([value]) => `(~ ${value})` },
  ),
  ...SHIFTS.flatMap(([symbol, name, doc, overloads]) => [
    // Spark 3.5 has only the function.
    scalar(symbol, doc, overloads, { ...infix(symbol), spark: (args) => `${name}(${args.join(", ")})` }),
    scalar(name, doc, overloads),
  ]),
  scalar("bit_count", "How many bits are set.", {
    "integral -> int": "CAST(bit_count(CAST($0 AS BIGINT)) AS INTEGER)",
    "exact boolean -> int": "CAST($0 AS INTEGER)",
  }),
  scalar("bit_get|getbit", "The bit at a position, counted from the lowest.", { "integral, int -> tinyint": bitGet }),
  scalar("bin", "An integer in binary.", { "bigint -> string": "bin($0)" }),
  scalar("hex", "An integer or some bytes in hexadecimal.", {
    "bigint -> string": "hex($0)",
    "exact binary -> string": "hex($0)",
    "string -> string": "hex($0)",
  }),
  scalar("unhex", "The bytes that hexadecimal digits stand for, or NULL.", {
    "string -> binary": "unhex(CASE WHEN regexp_full_match($0, '[0-9a-fA-F]*') THEN $0 END)",
  }),
  scalar("conv", "A number's digits in another base. Refuses a negative base.", {
    "string, const int, const int -> string": convertBase,
  }),
];
