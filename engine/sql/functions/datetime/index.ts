import type { FunctionDefinition } from "../definition.js";
import { DATE_ARITHMETIC_FUNCTIONS } from "./arithmetic.js";
import { PART_FUNCTIONS } from "./parts.js";

export const DATETIME_FUNCTIONS: readonly FunctionDefinition[] = [...PART_FUNCTIONS, ...DATE_ARITHMETIC_FUNCTIONS];
