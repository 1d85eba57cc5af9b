import type { FunctionDefinition } from "../definition.js";
import { ARRAY_FUNCTIONS } from "./arrays.js";
import { CONSTRUCTOR_FUNCTIONS } from "./constructors.js";
import { HIGHER_ORDER_FUNCTIONS } from "./higher-order.js";
import { MAP_FUNCTIONS } from "./maps.js";
import { SEQUENCE } from "./sequence.js";
import { SET_FUNCTIONS } from "./sets.js";

export const COLLECTION_FUNCTIONS: readonly FunctionDefinition[] = [
  ...CONSTRUCTOR_FUNCTIONS,
  SEQUENCE,
  ...ARRAY_FUNCTIONS,
  ...SET_FUNCTIONS,
  ...MAP_FUNCTIONS,
  ...HIGHER_ORDER_FUNCTIONS,
];
