import type { FunctionDefinition } from "../definition.js";
import { CONSTRUCTOR_FUNCTIONS } from "./constructors.js";

export const COLLECTION_FUNCTIONS: readonly FunctionDefinition[] = [...CONSTRUCTOR_FUNCTIONS];
