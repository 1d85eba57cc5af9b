import { CellError } from "./cell-error.js";

export type DecimalMark = "." | ",";

export interface NumberStyle {
  /** Null if nothing says which it is. Each value must then show its own. */
  readonly decimal: DecimalMark | null;
  /** False while the mark is only the usual one, and no option or value has confirmed it. */
  readonly certain: boolean;
}

function grammar(decimal: string, group: string): RegExp {
  // Digits may be grouped in threes, or in India's twos and a last three.
  const grouped = `[1-9]\\d{0,2}([${group} '’])(?:(?:\\d{3}\\1)*|(?:\\d{2}\\1)+)\\d{3}`;
  return new RegExp(`^[+-]?(?:(?:\\d+|${grouped})(?:[${decimal}]\\d*)?|[${decimal}]\\d+)(?:e[+-]?\\d+)?$`, "i");
}

const GRAMMARS = { ".": grammar(".", ","), ",": grammar(",", ".") };
const PLAIN = { ".": /^-?\d{1,15}(?:\.\d+)?$/, ",": /^-?\d{1,15}$/ };
const INFINITY = /^[+-]?inf(?:inity)?$/i;

function normalised(text: string): string {
  // Full-width digits and no-break spaces have plain forms; a superscript or a fraction is left to be refused.
  return text.replace(/[\uff01-\uff5e\u00a0\u202f\u2009]/g, (wide) => wide.normalize("NFKC")).replace("−", "-");
}

/** The decimal mark that a value proves, if it reads as a number with only one of the two. */
export function provenMark(text: string): DecimalMark | null {
  const plain = normalised(text.trim());
  const point = GRAMMARS["."].test(plain);
  return point === GRAMMARS[","].test(plain) ? null : point ? "." : ",";
}

export function looksLikeNumber(text: string): boolean {
  return GRAMMARS["."].test(text) || GRAMMARS[","].test(text);
}

/** The marks that the numbers of a column prove. A column that also holds other text proves nothing. */
function marksOfColumn(rows: readonly (readonly string[])[], column: number): DecimalMark[] {
  const cells = rows.map((row) => row[column]?.trim() ?? "").filter((cell) => /\d/.test(cell));
  return cells.every((cell) => looksLikeNumber(normalised(cell)))
    ? cells.flatMap((cell) => provenMark(cell) ?? [])
    : [];
}

/**
 * How to read a column none of whose values shows its mark. `usual` is the mark that goes with the separator, which
 * the file's other numbers may confirm or put in doubt. Whether the user has typed those makes no difference.
 */
export function styleOfFile(rows: readonly (readonly string[])[], width: number, usual: DecimalMark): NumberStyle {
  const marks = new Set(Array.from({ length: width }, (_, column) => marksOfColumn(rows, column)).flat());
  if (marks.size === 1 && marks.has(usual)) return { decimal: usual, certain: true };
  // 1.234 is how every program writes a fraction, unless the file says otherwise.
  return { decimal: marks.size === 0 && usual === "." ? "." : null, certain: false };
}

/** The number as JavaScript spells it. */
function digitsOf(text: string, style: NumberStyle): string {
  const plain = normalised(text);
  const shown = style.decimal ? null : provenMark(plain);
  // A value that shows no mark is tried with the one that it lacks, which finds it ambiguous if it has the other.
  const decimal = style.decimal ?? shown ?? (plain.includes(".") ? "," : ".");
  const certain = style.certain || shown !== null;
  const other = decimal === "." ? "," : ".";
  const fitsOther = GRAMMARS[other].test(plain);
  if (!GRAMMARS[decimal].test(plain)) {
    if (!fitsOther) throw new CellError("is not a number", true);
    throw new CellError(
      `is not a number with "${decimal}" as the decimal mark. If it is "${other}", pass { decimal: "${other}" }`,
    );
  }
  if (!certain && fitsOther && plain.includes(other)) {
    throw new CellError(
      `is ambiguous. Pass { decimal: "${other}" } if "${other}" is the decimal mark, ` +
        `or { decimal: "${decimal}" } if it groups thousands`,
    );
  }
  return plain.replaceAll(other, "").replace(/[ '’]/g, "").replace(",", ".");
}

export function toNumber(text: string, style: NumberStyle): number {
  if (PLAIN[style.decimal ?? ","].test(text)) return Number(text);
  if (text.toLowerCase() === "nan") return Number.NaN;
  if (INFINITY.test(text)) return text[0] === "-" ? -Infinity : Infinity;
  const digits = digitsOf(text, style);
  const value = Number(digits);
  if (!Number.isFinite(value)) throw new CellError("is too large for a number", true);
  const whole = /^([+-]?\d{16,})(?:\.0*)?$/.exec(digits)?.[1];
  if (whole && BigInt(whole) !== BigInt(value) && String(value) !== whole) {
    throw new CellError('has more digits than a number can hold. Give the column the type "bigint" or "string"');
  }
  return value;
}

export function toBigInt(text: string, style: NumberStyle): bigint {
  const whole = /^([+-]?\d+)(?:\.0*)?$/.exec(digitsOf(text, style));
  if (!whole) throw new CellError("is not a whole number written out in digits", true);
  return BigInt(whole[1]);
}
