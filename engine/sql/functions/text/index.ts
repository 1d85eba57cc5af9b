import type { FunctionDefinition } from "../definition.js";
import { EDITING_FUNCTIONS } from "./editing.js";
import { LETTER_CASE_FUNCTIONS } from "./letter-case.js";
import { LIKE_FUNCTIONS } from "./like.js";
import { REGEX_FUNCTIONS } from "./regex/functions.js";
import { SUBSTRING_FUNCTIONS } from "./substrings.js";

export const TEXT_FUNCTIONS: readonly FunctionDefinition[] = [
  ...SUBSTRING_FUNCTIONS,
  ...EDITING_FUNCTIONS,
  ...LETTER_CASE_FUNCTIONS,
  ...LIKE_FUNCTIONS,
  ...REGEX_FUNCTIONS,
];
