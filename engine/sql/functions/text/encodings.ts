/** Strings to and from bytes, code points and Base64. */
import { isMatch, orElse, raise, unsupported } from "../../types/index.js";
import { type Call, type FunctionDefinition, scalar } from "../definition.js";
import { cases, refused, replaceMatches, unlessNull, using, withConstants } from "./pieces.js";

const LINE_BREAK = "chr(13) || chr(10)";

/** As in MIME, what is not Base64 is skipped, and the padding may be left out. */
function fromBase64([text]: string[]): string {
  return using(replaceMatches(text, "[^A-Za-z0-9+/=]", ""), (code) => {
    const isValid = isMatch(code, "([^=]{4})*([^=]{2}(==+)?|[^=]{3}=*)?");
    const padded = using(
      `rtrim(${code}, '=')`,
      (digits) => `(${digits} || repeat('=', (4 - length(${digits}) % 4) % 4))`,
    );
    const invalid = raise("CONVERSION_INVALID_INPUT", "The text '{}' is not Base64.", text);
    return orElse(`from_base64(${cases([[isValid, padded]])})`, text, invalid);
  });
}

function checkCharset({ name, constants }: Call): void {
  if (String(constants[1]).toUpperCase() !== "UTF-8")
    throw unsupported(`\`${name}\` with a character set other than UTF-8`);
}

export const ENCODING_FUNCTIONS: readonly FunctionDefinition[] = [
  scalar("ascii", "The code point of the first character, or 0.", { "string -> int": "ascii($0)" }),
  scalar("char|chr", "The character of a number modulo 256, or the empty string for a negative one.", {
    "bigint -> string": unlessNull(["$0"], "CASE WHEN $0 < 0 THEN '' ELSE chr(CAST($0 & 255 AS INTEGER)) END"),
  }),
  scalar("base64", "Bytes in Base64, in lines of 76 characters.", {
    "binary -> string": ([bytes]) =>
      `rtrim(regexp_replace(to_base64(${bytes}), '.{76}', '\\0' || ${LINE_BREAK}, 'g'), ${LINE_BREAK})`,
  }),
  scalar("unbase64", "The bytes that a text in Base64 stands for.", { "string -> binary": fromBase64 }),
  scalar("encode", "The bytes of a string. Refuses a character set other than 'UTF-8'.", {
    "string, const string -> binary": withConstants(([text], call) => {
      checkCharset(call);
      return `encode(${text})`;
    }),
  }),
  scalar("decode", "The string of some bytes. Refuses a character set other than 'UTF-8', and the form like CASE.", {
    "binary, const string -> string": withConstants(([bytes], call) => {
      checkCharset(call);
      return orElse(`try(decode(${bytes}))`, bytes, raise("MALFORMED_CHARACTER_CODING", "The bytes are not UTF-8."));
    }),
    "any, any, any, any... -> string": refused("with values to compare", "Use CASE."),
  }),
];
