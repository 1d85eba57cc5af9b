/** A double holds this many digits exactly, so one division gives the correctly rounded value. */
export const MOST_DIGITS = 15;

const POWERS = Array.from({ length: MOST_DIGITS + 1 }, (_, exponent) => Number(`1e${exponent}`));
const [MINUS, POINT, ZERO] = [45, 46, 48];

/** The value of a text such as "-12.5" between `from` and `end`, or NaN for any other form. */
export function plainDecimal(text: string, from: number, end: number, takesPoint: boolean): number {
  const start = from < end && text.charCodeAt(from) === MINUS ? from + 1 : from;
  let whole = 0;
  let point = -1;
  for (let i = start; i < end; i++) {
    const unit = text.charCodeAt(i);
    if (unit >= ZERO && unit <= ZERO + 9) whole = whole * 10 + (unit - ZERO);
    else if (unit === POINT && point < 0 && takesPoint) point = i;
    else return Number.NaN;
  }
  const digits = end - start - (point < 0 ? 0 : 1);
  if (digits === 0 || digits > MOST_DIGITS) return Number.NaN;
  const value = point < 0 ? whole : whole / POWERS[end - 1 - point];
  return start === from ? value : -value;
}
