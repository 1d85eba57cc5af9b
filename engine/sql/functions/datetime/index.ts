import type { FunctionDefinition } from "../definition.js";
import { DATE_ARITHMETIC_FUNCTIONS } from "./arithmetic.js";
import { CONVERSION_FUNCTIONS } from "./conversions.js";
import { MAKING_FUNCTIONS } from "./making.js";
import { PART_FUNCTIONS } from "./parts.js";
import { TIME_WINDOW } from "./time-window.js";
import { TRUNCATION_FUNCTIONS } from "./truncation.js";
import { ZONE_FUNCTIONS } from "./zones.js";

export const DATETIME_FUNCTIONS: readonly FunctionDefinition[] = [
  ...PART_FUNCTIONS,
  ...DATE_ARITHMETIC_FUNCTIONS,
  ...TRUNCATION_FUNCTIONS,
  TIME_WINDOW,
  ...CONVERSION_FUNCTIONS,
  ...ZONE_FUNCTIONS,
  ...MAKING_FUNCTIONS,
];
