import type { FunctionDefinition } from "../definition.js";

export const COLLECTION_FUNCTIONS: readonly FunctionDefinition[] = [];
