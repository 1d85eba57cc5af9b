// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. Text that already starts
// with apostrophes and then a formula gets one more, so that reading can always take exactly one away.

const FORMULA = /^'*(?:[\t\r]|\s*[=+\-@＝＋－＠])/;
/** A spreadsheet reads this as a number, and so must every other program. */
const SIGNED_NUMBER = /^'*[+-](?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;

function isFormula(text: string): boolean {
  return FORMULA.test(text) && !SIGNED_NUMBER.test(text);
}

export function guardFormula(text: string): string {
  return isFormula(text) ? `'${text}` : text;
}

export function unguardFormula(text: string): string {
  return text[0] === "'" && isFormula(text) ? text.slice(1) : text;
}
