/** The functions that take a regular expression. It must be a constant, so that it is translated once. */
import { duckString, raise, unsupported } from "../../../types/index.js";
import { type DuckCall, type DuckText, type FunctionDefinition, scalar } from "../../definition.js";
import { inUnits } from "../formatting.js";
import { asInt, cases, characters, mapList, unlessNull, using, usingAll, withConstants } from "../pieces.js";
import { parseRegex, type Regex, type RegexNode, refuseRegex } from "./parse.js";
import { canBeEmpty, hasKind, literalText } from "./properties.js";
import { withRegex } from "./translate.js";

/** For a function of a text, a pattern and perhaps more. */
function searching(print: (text: string, regex: Regex, call: DuckCall, args: string[]) => string): DuckText {
  return withConstants((args, call) => print(args[0], parseRegex(call.constants[1] as string), call, args));
}

function matches(text: string, regex: Regex): string {
  return withRegex(regex, { finds: "any" }, text, ({ pattern }) => `regexp_matches(${text}, ${pattern})`);
}

/** A lookahead straight after `^`, as in `^(?!test)(?=.*\d)\w+`, is a search of its own. */
function rlike(text: string, regex: Regex): string {
  const [start, look, ...rest] = regex.root.kind === "sequence" ? regex.root.parts : [];
  if (start?.kind !== "start" || (look?.kind !== "lookahead" && look?.kind !== "negativeLookahead")) {
    return matches(text, regex);
  }
  const fromStart = (parts: RegexNode[]): string =>
    rlike(text, { ...regex, root: { kind: "sequence", parts: [start, ...parts] } });
  return `(${look.kind === "lookahead" ? "" : "NOT "}${fromStart([look.body])} AND ${fromStart(rest)})`;
}

function extract(text: string, regex: Regex, group: number, finds: "first" | "all"): string {
  if (group < 0 || group >= regex.groups.length) {
    // Spark looks at the group only once it has a match.
    const message = `The group must be between 0 and ${regex.groups.length - 1}, and is ${group}.`;
    const failure = raise("INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX", message);
    return unlessNull(
      [text],
      cases([[matches(text, regex), failure]], finds === "all" ? "CAST([] AS VARCHAR[])" : "''"),
    );
  }
  return withRegex(regex, { finds, groups: [group] }, text, ({ pattern }) =>
    finds === "first"
      ? `regexp_extract(${text}, ${pattern}, 1)`
      : mapList(`regexp_extract_all(${text}, ${pattern}, 1)`, (found) => `coalesce(${found}, '')`),
  );
}

function count(text: string, regex: Regex): string {
  return withRegex(regex, { finds: "all" }, text, ({ pattern }) =>
    asInt(`len(regexp_extract_all(${text}, ${pattern}))`),
  );
}

/** Java's replacement as pieces of text and numbers of groups. Undefined if Java rejects it. */
function parseReplacement(replacement: string, { groups }: Regex): (string | number)[] | undefined {
  const pieces: (string | number)[] = [];
  for (const [whole, escaped, digits, name] of replacement.matchAll(/\\(.)|\$(\d+)|\$\{(\w+)\}|[^\\$]+|./gs)) {
    if (digits !== undefined) {
      // `$12` is group 1 and a "2", unless there are twelve groups.
      let length = 1;
      while (length < digits.length && Number(digits.slice(0, length + 1)) < groups.length) length++;
      pieces.push(Number(digits.slice(0, length)), digits.slice(length));
    } else if (name !== undefined) pieces.push(groups.indexOf(name));
    else if (whole === "\\" || whole === "$") return undefined;
    else pieces.push(escaped ?? whole);
  }
  return pieces.every((piece) => typeof piece === "string" || (piece >= 0 && piece < groups.length))
    ? pieces
    : undefined;
}

function replace(text: string, regex: Regex, { constants: [, , replacement, position] }: DuckCall): string {
  if (position !== 1) throw unsupported("`regexp_replace` from a position other than 1");
  const pieces = parseReplacement(replacement as string, regex);
  if (pieces === undefined) {
    const message = "The replacement {} has a `$` that names no group, or ends with a backslash.";
    return cases(
      [[matches(text, regex), raise("INVALID_REGEXP_REPLACE", message, duckString(`'${replacement}'`))]],
      text,
    );
  }
  const read = pieces.filter((piece) => typeof piece === "number");
  const use = { finds: "all", groups: read, ignoresEmpty: replacement === "", capturesLineEnds: true } as const;
  return withRegex(regex, use, text, ({ pattern, groups, lineEnds }) => {
    const rewrite = [
      ...pieces.map((piece) => (typeof piece === "string" ? piece.replaceAll("\\", "\\\\") : `\\${groups.get(piece)}`)),
      ...lineEnds.map((group) => `\\${group}`),
    ];
    return `regexp_replace(${text}, ${pattern}, ${duckString(rewrite.join(""))}, 'g')`;
  });
}

function separatorPattern(text: string, regex: Regex, apply: (pattern: string) => string): string {
  // DuckDB searches what is left after each separator as if it were a whole text.
  if (hasKind(regex.root, "start", "lineEnd", "boundary", "notBoundary")) {
    throw refuseRegex(regex.source, "Splitting at `^`, `$` or `\\b`", "Write a backslash before the character itself.");
  }
  return withRegex(regex, { finds: "all" }, text, ({ pattern }) => apply(pattern));
}

function splitFully(text: string, regex: Regex): string {
  if (regex.source === "") return characters(text);
  const literal = literalText(regex.root);
  if (literal) return `string_split(${text}, ${duckString(literal)})`;
  return separatorPattern(text, regex, (pattern) => `regexp_split_to_array(${text}, ${pattern})`);
}

/** With a positive limit, the last part is all the rest of the text. */
function split(text: string, regex: Regex, limit?: string): string {
  if (limit === undefined) return splitFully(text, regex);
  const separators = canBeEmpty(regex.root)
    ? "['']"
    : separatorPattern(text, regex, (pattern) => `regexp_extract_all(${text}, ${pattern})`);
  return usingAll([splitFully(text, regex), `(CAST(${limit} AS BIGINT) - 1)`], ([parts, kept]) => {
    const skipped = `length(concat_ws('', ${parts}[:${kept}], ${separators}[:${kept}]))`;
    const limited = `list_append(${parts}[:${kept}], substring(${text}, ${skipped} + 1))`;
    return cases([
      [`${kept} < 0 OR len(${parts}) <= ${kept}`, parts],
      [`len(${parts}) > ${kept}`, limited],
    ]);
  });
}

function stringToMap([text]: string[], { constants }: DuckCall): string {
  const [pairs, keys] = constants.slice(1).map((pattern) => parseRegex(pattern as string));
  const entries = mapList(split(text, pairs), (pair) =>
    using(split(pair, keys, "2"), (parts) => `row(${parts}[1], ${parts}[2])`),
  );
  return `map_from_entries(${entries})`;
}

/** Spark counts this position in UTF-16 units. */
function position(text: string, regex: Regex): string {
  const before = withRegex(regex, { finds: "first" }, text, ({ pattern }) => {
    if (hasKind(regex.root, "lookbehind")) throw refuseRegex(regex.source, "A lookbehind in `regexp_instr`");
    return `regexp_extract(${text}, '^((?s:.*?))' || ${pattern}, 1)`;
  });
  return unlessNull([text], asInt(cases([[matches(text, regex), `length(${inUnits(before)}) + 1`]], "0")));
}

const group = ({ constants }: DuckCall): number => constants[2] as number;

export const REGEX_FUNCTIONS: readonly FunctionDefinition[] = [
  scalar(
    "rlike|regexp|regexp_like",
    "Whether a [regular expression](#regular-expressions) matches some part of a string.",
    { "string, const string -> boolean": searching(rlike) },
    { columnName: (args, { name }) => `${name.toUpperCase()}(${args.join(", ")})` },
  ),
  scalar("regexp_extract", "A group of the first match, or the empty string.", {
    "string, const string, const int = 1 -> string": searching((text, regex, call) =>
      extract(text, regex, group(call), "first"),
    ),
  }),
  scalar("regexp_extract_all", "A group of each match.", {
    "string, const string, const int = 1 -> array<string>": searching((text, regex, call) =>
      extract(text, regex, group(call), "all"),
    ),
  }),
  scalar("regexp_substr", "The first match, or NULL.", {
    "string, const string -> string": searching((text, regex) => `nullif(${extract(text, regex, 0, "first")}, '')`),
  }),
  scalar("regexp_count", "The number of matches.", { "string, const string -> int": searching(count) }),
  scalar("regexp_instr", "The position of the first match, or 0.", {
    "string, const string, const int = 0 -> int": searching(position),
  }),
  scalar("regexp_replace", "A string with each match replaced. `$1` is a group. Refuses a position other than 1.", {
    "string, const string, const string, const int = 1 -> string": searching(replace),
  }),
  scalar("split", "The parts of a string between the matches, and no more than a positive limit.", {
    "string, const string, int = -1 -> array<string>": searching((text, regex, { constants }, args) =>
      split(text, regex, Number(constants[2]) <= 0 ? undefined : args[2]),
    ),
  }),
  scalar("str_to_map", "A map from a string, given the patterns that end a pair and a key.", {
    "string, const string = ',', const string = ':' -> map<string,string>": withConstants(stringToMap),
  }),
];
