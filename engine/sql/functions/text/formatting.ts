/** Numbers and other values written as Java's `String.format` and `DecimalFormat` write them. */
import {
  type DataType,
  type DecimalType,
  DOUBLE,
  duckCast,
  duckNull,
  duckString,
  INTEGRAL_BITS,
  isFloating,
  isIntegral,
  STRING,
  typeSql,
  unsupported,
} from "../../types/index.js";
import { type Call, type DuckCall, type FunctionDefinition, scalar } from "../definition.js";
import { atLeast, cases, refused, replaceMatches, using, withConstants } from "./pieces.js";

/** With the 16 digits that a double with a fraction may have before the point, these fit a DuckDB DECIMAL. */
const MOST_PLACES = 20;

/** A decimal as Java's `BigDecimal.toString` writes it: with an exponent below a millionth. */
export function bigDecimalText(value: string, type: DecimalType, call: Call): string {
  const plain = duckCast(value, type, STRING, call);
  if (type.scale <= 6) return plain;
  const scientific = using(`coalesce(nullif(ltrim(${plain}, '-0.'), ''), '0')`, (digits) => {
    const mantissa = replaceMatches(digits, "^(.)(.)", String.raw`\1.\2`);
    return `(CASE WHEN ${value} < 0 THEN '-' ELSE '' END || ${mantissa} || 'E' || (length(${digits}) - ${type.scale + 1}))`;
  });
  return cases([[`${value} > -0.000001 AND ${value} < 0.000001`, scientific]], plain);
}

/** The digits of a finite number without its sign or an exponent. For a double, the fewest that identify it. */
function plainDigits(value: string, type: DataType, call: Call): string {
  if (!isFloating(type)) return `ltrim(${duckCast(value, type, STRING, call)}, '-')`;
  return using(`CAST(abs(${value}) AS VARCHAR)`, (text) => {
    const digits = `replace(split_part(${text}, 'e', 1), '.', '')`;
    const exponent = `TRY_CAST(split_part(${text}, 'e', 2) AS INTEGER)`;
    return cases(
      [
        [`contains(${text}, 'e+')`, `rpad(${digits}, ${exponent} + 1, '0')`],
        [`contains(${text}, 'e-')`, `'0.' || repeat('0', -1 - ${exponent}) || ${digits}`],
      ],
      text,
    );
  });
}

function roundedHalfUp(digits: string, places: number): string {
  return `CAST(TRY_CAST(${digits} AS DECIMAL(38, ${places})) AS VARCHAR)`;
}

/** `digits` with `places` after the point: padded with zeros, or as `rounded` if there are more. */
function withPlaces(digits: string, places: number, rounded: string): string {
  if (places > MOST_PLACES) throw unsupported(`Writing more than ${MOST_PLACES} digits after the point`);
  const [whole, fraction] = [1, 2].map((part) => `split_part(${digits}, '.', ${part})`);
  const padded = places === 0 ? whole : `${whole} || '.' || rpad(${fraction}, ${places}, '0')`;
  return cases([[`length(${fraction}) > ${places}`, rounded]], padded);
}

function grouped(number: string): string {
  return using(number, (digits) => {
    const backwards = replaceMatches(`reverse(split_part(${digits}, '.', 1))`, "...", String.raw`\0,`);
    return `(ltrim(reverse(${backwards}), ',') || regexp_extract(${digits}, '[.].*'))`;
  });
}

function isNegative(value: string, type: DataType): string {
  return isFloating(type) ? `signbit(${value})` : `${value} < 0`;
}

/** Rounds half to even, by the exact value of a double. */
function formatNumber([number]: string[], call: DuckCall): string {
  const places = call.constants[1] as number;
  if (places < 0) return duckNull(STRING);
  const type = isFloating(call.types[0]) ? DOUBLE : call.types[0];
  return using(duckCast(number, call.types[0], type, call), (value) => {
    const magnitude = using(plainDigits(value, type, call), (digits) => {
      if (isFloating(type)) return withPlaces(digits, places, `printf('%.${places}f', abs(${value}))`);
      // A tie after an even digit is cut off, so that rounding half up leaves that digit.
      const tie = places === 0 ? "([02468])[.]50*$" : `([.]\\d{${places - 1}}[02468])50*$`;
      return withPlaces(digits, places, roundedHalfUp(replaceMatches(digits, tie, "\\1"), places));
    });
    const sign = `CASE WHEN ${isNegative(value, type)} THEN '-' ELSE '' END`;
    const finite = `(${sign} || ${grouped(magnitude)})`;
    if (!isFloating(type)) return finite;
    return cases(
      [
        [`isnan(${value})`, "'NaN'"],
        [`isinf(${value})`, `${sign} || '∞'`],
      ],
      finite,
    );
  });
}

/** One `%` of a format, such as `%-8.2f`. */
interface Specifier {
  readonly flags: string;
  readonly width: number;
  readonly precision: number | undefined;
  readonly conversion: string;
}

/** The flags that each conversion takes, and whether it takes a precision. */
const SPECIFIER =
  /^%(?:[1-9]\d*\$)?(?:-?([1-9]\d*)?(\.\d+)?[sb]|[-+,0]*([1-9]\d*)?(d|(\.\d+)?f)|[-0]?([1-9]\d*)?[xX])$/;

function readSpecifier(written: string): Specifier {
  const [, flags = "", width, precision, conversion] = /^%(?:\d+\$)?([-+,0]*)(\d*)(?:\.(\d+))?(.)$/.exec(written) ?? [];
  const alignments = flags.replace(/[+,]/g, "").length;
  const isSound = new Set(flags).size === flags.length && alignments <= (width === "" ? 0 : 1);
  if (!SPECIFIER.test(written) || !isSound) throw unsupported(`The format ${written}`);
  return {
    flags,
    width: Number(width),
    precision: precision === undefined ? undefined : Number(precision),
    conversion,
  };
}

function signed(
  value: string,
  type: DataType,
  magnitude: string,
  { flags, width }: Specifier,
  padsWithZeros = true,
): string {
  const sign = `CASE WHEN ${isNegative(value, type)} THEN '-' ELSE '${flags.includes("+") ? "+" : ""}' END`;
  if (!flags.includes("0") || !padsWithZeros) return `(${sign} || ${magnitude})`;
  return using(magnitude, (digits) => `(${sign} || repeat('0', ${width} - length(${sign} || ${digits})) || ${digits})`);
}

/** The text of a value, or NULL for NULL. Undefined where Java fails, or writes Spark's inner form of the value. */
function converted(value: string, type: DataType, specifier: Specifier, call: Call): string | undefined {
  const { flags, width, precision = 6, conversion } = specifier;
  const group = flags.includes(",") ? grouped : (digits: string): string => digits;
  if (type.kind === "void") return duckNull(STRING);
  if (conversion === "s" || conversion === "b") {
    if (conversion === "b") return type.kind === "boolean" ? `CAST(${value} AS VARCHAR)` : undefined;
    if (type.kind === "decimal") return bigDecimalText(value, type, call);
    const isPlain = isIntegral(type) || isFloating(type) || type.kind === "string" || type.kind === "boolean";
    return isPlain ? duckCast(value, type, STRING, call) : undefined;
  }
  if (conversion === "f") {
    if (!isFloating(type)) return undefined;
    const magnitude = using(plainDigits(`CAST(${value} AS DOUBLE)`, DOUBLE, call), (digits) =>
      withPlaces(digits, precision, roundedHalfUp(digits, precision)),
    );
    const unusual = [
      [`isnan(${value})`, "'NaN'"],
      [`isinf(${value})`, signed(value, type, "'Infinity'", specifier, false)],
    ] as const;
    return cases(unusual, signed(value, type, group(magnitude), specifier));
  }
  if (!isIntegral(type)) return undefined;
  if (conversion === "d") return signed(value, type, group(plainDigits(value, type, call)), specifier);
  const digits = `right(printf('%0${flags === "0" ? width : 1}${conversion}', ${value}), ${INTEGRAL_BITS[type.kind] / 4})`;
  return flags === "0" ? using(digits, (text) => `(repeat('0', ${width} - length(${text})) || ${text})`) : digits;
}

function formatValue(value: string, type: DataType, written: string, call: Call): string {
  const specifier = readSpecifier(written);
  const { flags, width, precision, conversion } = specifier;
  const text = converted(value, type, specifier, call);
  if (text === undefined)
    throw unsupported(`The format ${written} for a value of the type ${typeSql(type)}`, "Add a CAST.");
  // Java cuts even the word "null" to the precision.
  const forNull = ({ b: "false", X: "NULL" }[conversion] ?? "null").slice(0, precision);
  const isCut = precision !== undefined && conversion !== "f";
  const whole = `coalesce(${isCut ? firstUnits(text, precision) : text}, '${forNull}')`;
  if (width === 0) return whole;
  return using(whole, (unpadded) => {
    const spaces = `repeat(' ', ${atLeast(0, `${width} - length(${inUnits(unpadded)})`)})`;
    return flags.includes("-") ? `(${unpadded} || ${spaces})` : `(${spaces} || ${unpadded})`;
  });
}

/** A text with a character for each of its UTF-16 units, which are what Java counts. */
export function inUnits(text: string): string {
  return replaceMatches(text, String.raw`[\x{10000}-\x{10ffff}]`, "\\0\\0");
}

/** The first UTF-16 units of a text. Half of a character becomes "?". */
function firstUnits(whole: string, count: number): string {
  return using(whole, (text) => {
    const pairsOrHalves = String.raw`([\x{10000}-\x{10ffff}]){2}|()[\x{10000}-\x{10ffff}]`;
    return using(replaceMatches(`left(${inUnits(text)}, ${count})`, pairsOrHalves, "\\1"), (kept) =>
      cases([[`length(${inUnits(kept)}) < ${count} AND ${kept} <> ${text}`, `${kept} || '?'`]], kept),
    );
  });
}

function formatString(args: string[], call: DuckCall): string {
  if (call.constants[0] === null) return duckNull(STRING);
  let next = 1;
  const pieces = ((call.constants[0] as string).match(/%[^a-zA-Z%]*.?|[^%]+/gs) ?? []).map((piece) => {
    if (piece === "%%" || piece === "%n") return duckString(piece === "%n" ? "\n" : "%");
    if (!piece.startsWith("%")) return duckString(piece);
    const index = Number(/^%(\d+)\$/.exec(piece)?.[1] ?? next++);
    if (index >= args.length) throw unsupported(`The format ${piece} without a value`);
    return formatValue(args[index], call.types[index], piece, call);
  });
  return `(${pieces.join(" || ") || "''"})`;
}

export const FORMATTING_FUNCTIONS: readonly FunctionDefinition[] = [
  scalar(
    "format_number",
    `A number with commas, and with up to ${MOST_PLACES} digits after the point. Refuses a pattern.`,
    {
      "exact numeric, const int -> string": withConstants(formatNumber),
      "exact numeric, exact string -> string": refused("with a pattern", "Give the number of digits after the point."),
    },
  ),
  scalar(
    "format_string|printf",
    "Values written by a Java format with `%s`, `%d`, `%f`, `%x` and `%b`, widths, precisions and the flags `-+,0`. " +
      "Refuses other conversions and flags, `%s` of a date, a binary or a nested value, and `%f` of a decimal.",
    { "const string, any... -> string": formatString },
  ),
];
