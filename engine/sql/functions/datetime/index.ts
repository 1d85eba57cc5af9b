import type { FunctionDefinition } from "../definition.js";

export const DATETIME_FUNCTIONS: readonly FunctionDefinition[] = [];
