/**
 * Lets DuckDB text use a value several times. Repeating the value's text would make nested calls grow exponentially,
 * and would draw a random number twice.
 */

/** Text up to this length is repeated, which leaves DuckDB free to fold constants and push filters down. */
const LONGEST_REPEATED = 160;

/**
 * How many `bind` and `lambda` bodies are being printed. Variables are named after it, so that no inner variable hides
 * an outer one, and one expression always has one text.
 */
let depth = 0;

function nested<T>(print: (level: number) => T): T {
  depth++;
  try {
    return print(depth);
  } finally {
    depth--;
  }
}

/** A DuckDB lambda with fresh names for its parameters: `lambda(1, ([x]) => `${x} + 1`)`. */
export function lambda(parameterCount: number, body: (parameters: string[]) => string): string {
  return nested((level) => {
    const names = Array.from({ length: parameterCount }, (_, index) => `_x${level}_${index}`);
    return `lambda ${names.join(", ")}: ${body(names)}`;
  });
}

/** The text of `body`, which may use each of `values` any number of times. */
export function bind(values: readonly string[], body: (values: string[]) => string): string {
  return nested((level) => {
    // No other text holds a NUL: `duckString` and `duckIdentifier` see to that.
    const markers = values.map((_, index) => `\0${level}:${index}\0`);
    const pieces = body(markers).split(new RegExp(`\0${level}:(\\d+)\0`));
    const isUse = (position: number): boolean => position % 2 === 1;
    const uses = values.map(() => 0);
    for (let position = 1; position < pieces.length; position += 2) uses[Number(pieces[position])]++;

    // A TRY in the body must not hide the failure of a value, and DuckDB allows no `error` inside one.
    const hasTry = pieces.some((piece) => /\btry\(/i.test(piece));
    const shared = values.map(
      (value, index) => (uses[index] > 1 && !isRepeatable(value)) || (uses[index] > 0 && hasTry && value.includes("(")),
    );
    const hasLambda = shared.includes(true) || pieces.some((piece) => piece.includes("lambda "));
    // DuckDB allows no subquery inside a lambda, and a lambda over a list would draw anew for each element.
    const bound = values.map((value, index) => shared[index] || (hasLambda && uses[index] > 0 && mustRunOnce(value)));

    const names = values.map((value, index) => (bound[index] ? `_v${level}_${index}` : value));
    const text = pieces.map((piece, position) => (isUse(position) ? names[Number(piece)] : piece)).join("");
    if (!bound.includes(true)) return text;
    const onlyBound = (list: readonly string[]): string => list.filter((_, index) => bound[index]).join(", ");
    return `invoke(lambda ${onlyBound(names)}: ${text}, ${onlyBound(values)})`;
  });
}

/** Whether it is right, and cheap, to write a value twice. */
export function isRepeatable(value: string): boolean {
  return value.length <= LONGEST_REPEATED && !mustRunOnce(value);
}

function mustRunOnce(value: string): boolean {
  return /\b(SELECT\b|random\(|uuid\()/i.test(value);
}
