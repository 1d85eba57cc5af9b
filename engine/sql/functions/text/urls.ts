/** URLs, by the rules of Java's `URI`, `URLEncoder` and `URLDecoder`. */
import { duckNull, duckString, isMatch, NOT_SUPPORTED, raise, STRING, unsupported } from "../../types/index.js";
import { type DuckText, type FunctionDefinition, scalar } from "../definition.js";
import { cases, hasMatch, unlessNull, using, withConstants } from "./pieces.js";

/** A character that RFC 2396 allows everywhere, or one of `others`. Java allows visible ones outside ASCII too. */
const allowing = (others: string): string => String.raw`(?:[\w!.~'()*${others}-]|%[[:xdigit:]]{2}|[^\x00-\x9f\p{Z}])`;

const ANY = allowing(String.raw`;/?:@&=+$,\[\]`);
const PATH = `${allowing(":@&=+$,;/")}*`;
const SCHEME = "[A-Za-z][A-Za-z0-9+.-]*:";
const USER = `${allowing(";:&=+$,")}*`;
const HEX_GROUPS = "[[:xdigit:]]{1,4}(?::[[:xdigit:]]{1,4})";
const IPV6 = String.raw`\[(?:${HEX_GROUPS}{7}|(?:${HEX_GROUPS}{0,6})?::(?:${HEX_GROUPS}{0,6})?)\]`;
const BYTE = String.raw`0*(?:25[0-5]|2[0-4]\d|1?\d?\d)`;
const LABEL = "[[:alnum:]](?:[[:alnum:]-]*[[:alnum:]])?";
const HOST = `${IPV6}|${BYTE}(?:[.]${BYTE}){3}|(?:${LABEL}|(?:${LABEL}[.])+[[:alpha:]](?:[[:alnum:]-]*[[:alnum:]])?)[.]?`;
const PORT = String.raw`(?::\d{0,9})?`;
const AUTHORITY = `${allowing("$,;:@&=+")}*|(?:${USER}@)?${IPV6}${PORT}`;
const QUERY = `(?:[?]${ANY}*)?`;
const ROOTED = `(?://(?:${AUTHORITY})(?:/${PATH})?|/${PATH})${QUERY}`;
const RELATIVE = `${allowing("@&=+$,;")}*(?:/${PATH})?${QUERY}`;
const VALID = `(?:(?:${SCHEME})?${ROOTED}|${SCHEME}${allowing(String.raw`;?:@&=+$,\[\]`)}${ANY}*|${RELATIVE})(?:#${ANY}*)?`;

/** What comes before the path. A URL such as `mailto:a@b.c` has no path, and does not match. */
const BEFORE_PATH = `^(?:(?:${SCHEME})?//[^/?#]*|${SCHEME})?`;
const SERVER = `^(?:${SCHEME})?//(?:(${USER})@)?(${HOST})${PORT}(?:[/?#]|$)`;

/** Where each part is in a valid URL: a pattern that matches if the part is there, and the part's group. */
const PARTS: ReadonlyMap<string, readonly [pattern: string, group: number]> = new Map([
  ["PROTOCOL", ["^([^:/?#]+):", 1]],
  ["AUTHORITY", [`^(?:${SCHEME})?//([^/?#]+)`, 1]],
  ["USERINFO", [SERVER.replace("@)?", "@)"), 1]],
  ["HOST", [SERVER, 2]],
  ["PATH", [`${BEFORE_PATH}([^?#]*)`, 1]],
  ["FILE", [`${BEFORE_PATH}([^#]*)`, 1]],
  ["QUERY", ["^[^?#]*[?]([^#]*)", 1]],
  ["REF", ["#(.*)", 1]],
]);

function found(text: string, pattern: string, group: number): string {
  return `list_extract(regexp_extract_all(${text}, ${duckString(pattern)}, ${group}), 1)`;
}

function partOf(url: string, part: string, key: string | undefined): string {
  const place = PARTS.get(part);
  if (place === undefined) return duckNull(STRING);
  const isOpaque = hasMatch(url, `^${SCHEME}[^/]`);
  const text =
    part === "PROTOCOL" || part === "REF" ? found(url, ...place) : cases([[`NOT ${isOpaque}`, found(url, ...place)]]);
  if (key === undefined) return text;
  // Spark puts the key into a regular expression as it is.
  if (!/^[\w.%-]*$/.test(key)) throw unsupported(`The key '${key}' in \`parse_url\``);
  return found(text, `(?:&|^)${key}=([^&]*)`, 1);
}

function parseUrl(orNull: boolean): DuckText {
  return withConstants(([url], { constants }) => {
    const [, part, key] = constants as (string | undefined)[];
    if (key !== undefined && part !== "QUERY") return duckNull(STRING);
    const isValid = `${isMatch(url, VALID)} AND NOT ${isMatch(url, `(?:${SCHEME})?//`)}`;
    const invalid = orNull
      ? "NULL"
      : raise("INVALID_URL", "The URL '{}' is invalid. `try_parse_url` gives NULL instead.", url);
    return unlessNull([url], cases([[isValid, partOf(url, part as string, key)]], invalid));
  });
}

function urlDecode(orNull: boolean): DuckText {
  return ([text]) => {
    const invalid = orNull ? "NULL" : raise("CANNOT_DECODE_URL", "A % in '{}' has no two hexadecimal digits.", text);
    const notText = raise(NOT_SUPPORTED, "Decoding '{}', whose bytes are not UTF-8, is not supported.", text);
    const decoded = using(`replace(${text}, '+', ' ')`, (spaced) => `coalesce(try(url_decode(${spaced})), ${notText})`);
    return unlessNull([text], cases([[isMatch(text, "(?:[^%]|%[[:xdigit:]]{2})*"), decoded]], invalid));
  };
}

export const URL_FUNCTIONS: readonly FunctionDefinition[] = [
  scalar("url_encode", "A string as a form sends it.", {
    "string -> string": "replace(replace(replace(url_encode($0), '%20', '+'), '%2A', '*'), '~', '%7E')",
  }),
  scalar("url_decode", "The string that a form sent.", { "string -> string": urlDecode(false) }),
  scalar(
    "try_url_decode",
    "As `url_decode`, with NULL for a stray `%`.",
    { "string -> string": urlDecode(true) },
    { since: "4.0" },
  ),
  scalar(
    "parse_url",
    `A part of a URL (${[...PARTS.keys()].join(", ")}), or with 'QUERY' and a key that key's value.`,
    { "string, const string, const string? -> string": parseUrl(false) },
  ),
  scalar(
    "try_parse_url",
    "As `parse_url`, with NULL for an invalid URL.",
    { "string, const string, const string? -> string": parseUrl(true) },
    { since: "4.0" },
  ),
];
