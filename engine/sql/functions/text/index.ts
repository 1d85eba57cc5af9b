import type { FunctionDefinition } from "../definition.js";

export const TEXT_FUNCTIONS: readonly FunctionDefinition[] = [];
