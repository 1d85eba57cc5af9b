/** An error that carries Spark's name for it, such as `DIVIDE_BY_ZERO` or `DATATYPE_MISMATCH.DATA_DIFF_TYPES`. */
export class SqlError extends Error {
  override name = "SqlError";

  constructor(
    readonly errorClass: string,
    readonly detail: string,
  ) {
    super(`[${errorClass}] ${detail}`);
  }
}

/** A query that is wrong, or that Kindling refuses. It is found before anything runs. */
export class AnalysisException extends SqlError {
  override name = "AnalysisException";
}

export class ParseException extends AnalysisException {
  override name = "ParseException";
}

/** The class of every refusal: Spark would answer, and Kindling cannot give the same answer. */
export const NOT_SUPPORTED = "NOT_SUPPORTED";

/** Refuses `what`, as in `unsupported("The pattern letter W", "Use weekofyear.")`. */
export function unsupported(what: string, remedy = ""): AnalysisException {
  return new AnalysisException(NOT_SUPPORTED, `${what} is not supported. ${remedy}`.trim());
}

/** A failure that the query's own text raised (see `raise`), after DuckDB's prefix. */
const RAISED = /^[\w ]+ Error: \[([A-Z_][A-Z_0-9.]*)\] (.*)/s;

/** Failures that DuckDB finds by itself wherever Spark does, so that the query needs no check of its own. */
const NATIVE_FAILURES: readonly (readonly [RegExp, string, string?])[] = [
  [/Division by zero in expression \(.* % /, "REMAINDER_BY_ZERO", "Remainder by zero. `try_mod` gives NULL instead."],
  [/Division by zero/, "DIVIDE_BY_ZERO", "Division by zero. `try_divide` gives NULL instead."],
  [/Overflow in SUM/, "ARITHMETIC_OVERFLOW"],
  [/Overflow in \w+ of (DECIMAL|U?INT128)|to (type )?DECIMAL\(/, "NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION"],
  [/Overflow in (addition|subtraction|multiplication) of INT(8|16)\b/, "BINARY_ARITHMETIC_OVERFLOW"],
  [/Overflow (in|on) |Type INT128 with value/, "ARITHMETIC_OVERFLOW"],
  [/Unknown TimeZone/, "INVALID_TIMEZONE"],
  [
    /(Date|Timestamp) out of range|Date and time not in timestamp range/,
    NOT_SUPPORTED,
    "A date or time this far away is not supported.",
  ],
  [/Failure in decode/, NOT_SUPPORTED, "A string that is not valid UTF-8 is not supported."],
  [/More than one row returned by a subquery/, "SCALAR_SUBQUERY_TOO_MANY_ROWS"],
  [/Map keys must be unique/, "DUPLICATED_MAP_KEY"],
  [/Map keys can ?not be NULL/, "NULL_MAP_KEY"],
];

/** Spark's error for the message of a query that failed in DuckDB, if the failure is one that Spark has. */
export function fromDuckDbError(message: string): SqlError | undefined {
  const raised = RAISED.exec(message);
  if (raised !== null) return new SqlError(raised[1], raised[2]);
  const firstLine = message.split("\n")[0].replace(/^[\w ]+ Error: /, "");
  const known = NATIVE_FAILURES.find(([pattern]) => pattern.test(firstLine));
  return known && new SqlError(known[1], known[2] ?? firstLine);
}
