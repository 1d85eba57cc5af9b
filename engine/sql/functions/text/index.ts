import type { FunctionDefinition } from "../definition.js";
import { EDITING_FUNCTIONS } from "./editing.js";
import { ENCODING_FUNCTIONS } from "./encodings.js";
import { FORMATTING_FUNCTIONS } from "./formatting.js";
import { HASH_FUNCTIONS } from "./hashes.js";
import { JSON_FUNCTIONS } from "./json/functions.js";
import { LETTER_CASE_FUNCTIONS } from "./letter-case.js";
import { LIKE_FUNCTIONS } from "./like.js";
import { REGEX_FUNCTIONS } from "./regex/functions.js";
import { SIMILARITY_FUNCTIONS } from "./similarity.js";
import { SUBSTRING_FUNCTIONS } from "./substrings.js";
import { URL_FUNCTIONS } from "./urls.js";

export const TEXT_FUNCTIONS: readonly FunctionDefinition[] = [
  ...SUBSTRING_FUNCTIONS,
  ...EDITING_FUNCTIONS,
  ...LETTER_CASE_FUNCTIONS,
  ...LIKE_FUNCTIONS,
  ...REGEX_FUNCTIONS,
  ...FORMATTING_FUNCTIONS,
  ...SIMILARITY_FUNCTIONS,
  ...ENCODING_FUNCTIONS,
  ...HASH_FUNCTIONS,
  ...URL_FUNCTIONS,
  ...JSON_FUNCTIONS,
];
