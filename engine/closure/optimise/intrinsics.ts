// Stand-ins for `Number` and `parseFloat` in a task's code. V8 leaves optimised code to convert each string, which
// is half the cost of parsing a file of numbers. These read plain decimals in place, and pass on all else.

/** A double holds this many digits exactly, so one division gives the correctly rounded value. */
const MOST_DIGITS = 15;
const POWERS = Array.from({ length: MOST_DIGITS + 1 }, (_, exponent) => Number(`1e${exponent}`));
const [MINUS, POINT, ZERO] = [45, 46, 48];

/** The value of a text such as "-12.5", or NaN for any other form. */
function plainDecimal(text: string): number {
  const { length } = text;
  if (length === 0 || length > MOST_DIGITS + 2) return Number.NaN;
  const start = text.charCodeAt(0) === MINUS ? 1 : 0;
  let whole = 0;
  let point = -1;
  for (let i = start; i < length; i++) {
    const unit = text.charCodeAt(i);
    if (unit >= ZERO && unit <= ZERO + 9) whole = whole * 10 + (unit - ZERO);
    else if (unit === POINT && point < 0) point = i;
    else return Number.NaN;
  }
  const digits = length - start - (point < 0 ? 0 : 1);
  if (digits === 0 || digits > MOST_DIGITS) return Number.NaN;
  const value = point < 0 ? whole : whole / POWERS[length - 1 - point];
  return start === 0 ? value : -value;
}

const STAND_INS = {
  Number(...given: unknown[]): number {
    const value = typeof given[0] === "string" ? plainDecimal(given[0]) : Number.NaN;
    if (!Number.isNaN(value)) return value;
    return given.length === 0 ? 0 : Number(given[0]);
  },
  parseFloat(given: string): number {
    const value = typeof given === "string" ? plainDecimal(given) : Number.NaN;
    return Number.isNaN(value) ? Number.parseFloat(given) : value;
  },
};
// For `Number.isFinite` and the like.
Object.setPrototypeOf(STAND_INS.Number, Number);

/** The uses in which a stand-in cannot be told from the original: a call, a `map` with it, and a static member. */
const HARMLESS =
  /(?<!\bnew\b[^(]{0,200})\b(Number|parseFloat)\(|\.map\((Number|parseFloat)\)|\bNumber\.(?=is|parse|[A-Z])/g;

/** The stand-ins, by name, that this code uses and uses in no other way. */
export function intrinsicsFor(code: string): Record<string, unknown> {
  const otherUses = code.replace(HARMLESS, " ");
  return Object.fromEntries(
    Object.entries(STAND_INS).filter(([name]) => code.includes(name) && !otherUses.includes(name)),
  );
}
