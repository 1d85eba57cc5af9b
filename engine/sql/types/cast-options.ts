import { type DataType, typeSql } from "./data-type.js";
import { raise } from "./duck.js";
import type { SqlSettings } from "./value.js";

export interface CastOptions extends SqlSettings {
  /** Gives NULL where the cast would fail, as `try_cast` does. */
  readonly orNull?: boolean;
}

const PROBLEMS = {
  CAST_INVALID_INPUT: "it is malformed",
  CAST_OVERFLOW: "it overflows",
  NUMERIC_OUT_OF_SUPPORTED_RANGE: "it has more than 38 digits",
  "NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION": "it is out of range",
};

/** Gives the text that stands for a cast's result where it fails. */
export type CastFailure = (errorClass: keyof typeof PROBLEMS) => string;

export function castError(value: string, from: DataType, to: DataType, { orNull }: CastOptions): CastFailure {
  return (errorClass) => {
    if (orNull) return "NULL";
    const problem = `cannot be cast to ${typeSql(to)}: ${PROBLEMS[errorClass]}. \`try_cast\` gives NULL instead.`;
    return raise(errorClass, `The ${typeSql(from)} '{}' ${problem}`, value);
  };
}
