import type { FunctionDefinition } from "../definition.js";
import { ACCESS_FUNCTIONS } from "./access.js";
import { AGGREGATE_FUNCTIONS } from "./aggregates.js";
import { ARITHMETIC_FUNCTIONS } from "./arithmetic.js";
import { BIT_FUNCTIONS } from "./bits.js";
import { COMPARISON_FUNCTIONS } from "./comparison.js";
import { CONDITIONAL_FUNCTIONS } from "./conditional.js";
import { MATH_FUNCTIONS } from "./math.js";
import { PERCENTILE_FUNCTIONS } from "./percentiles.js";
import { ROUNDING_FUNCTIONS } from "./rounding.js";
import { STATISTICS_FUNCTIONS } from "./statistics.js";
import { WINDOW_FUNCTIONS } from "./windows.js";

export const CORE_FUNCTIONS: readonly FunctionDefinition[] = [
  ...ARITHMETIC_FUNCTIONS,
  ...COMPARISON_FUNCTIONS,
  ...CONDITIONAL_FUNCTIONS,
  ...ROUNDING_FUNCTIONS,
  ...MATH_FUNCTIONS,
  ...BIT_FUNCTIONS,
  ...ACCESS_FUNCTIONS,
  ...AGGREGATE_FUNCTIONS,
  ...STATISTICS_FUNCTIONS,
  ...PERCENTILE_FUNCTIONS,
  ...WINDOW_FUNCTIONS,
];
