/** Measuring, cutting and searching strings. Positions count code points, from 1. */
import { raise, unsupported } from "../../types/index.js";
import { type DuckCall, type FunctionDefinition, type Overloads, scalar } from "../definition.js";
import {
  asInt,
  atLeast,
  cases,
  characters,
  filterList,
  INT_MAX,
  joinList,
  mapList,
  refused,
  unlessNull,
  using,
  usingAll,
} from "./pieces.js";

/** Spark takes position 0 as 1, and a negative length as 0. */
function substring(text: string, position: string, length: string): string {
  return `substring(${text}, CASE WHEN ${position} = 0 THEN 1 ELSE ${position} END, ${atLeast(0, length)})`;
}

function substringCall([text, position, length]: string[], { constants }: DuckCall): string {
  const isPlain = constants.slice(1).every((value) => typeof value === "number" && value > 0);
  return isPlain ? `substring(${text}, ${position}, ${length})` : substring(text, position, length);
}

function subBytes([bytes, position, length]: string[]): string {
  const skipped = cases(
    [
      [`${position} < 0`, `octet_length(${bytes}) + ${position}`],
      [`${position} = 0`, "0"],
    ],
    `${position} - 1`,
  );
  return using(
    skipped,
    (start) => `array_slice(${bytes}, ${atLeast(0, start)} + 1, ${atLeast(0, `${start} + ${length}`)})`,
  );
}

/** A sum as Java's int has it, which wraps round. */
function wrapped(a: string, b: string): string {
  return `(((CAST(${a} AS BIGINT) + ${b} + ${2 ** 31}) & ${2 ** 32 - 1}) - ${2 ** 31})`;
}

function overlay([text, replacement, position, length]: string[]): string {
  const replaced = `CASE WHEN ${length} < 0 THEN length(${replacement}) ELSE ${length} END`;
  const rest = using(wrapped(position, replaced), (start) => substring(text, start, String(INT_MAX)));
  return `(${substring(text, "1", wrapped(position, "-1"))} || ${replacement} || ${rest})`;
}

function locate([part, text, start]: string[], { constants }: DuckCall): string {
  if (constants[2] === 1) return asInt(`instr(${text}, ${part})`);
  const found = `coalesce(nullif(instr(substring(${text}, ${start}), ${part}), 0) + ${start} - 1, 0)`;
  return asInt(
    cases(
      [
        [`${start} IS NULL`, "0"],
        [`${part} IS NULL OR ${text} IS NULL`, "NULL"],
        [`${start} < 1`, "0"],
        [`${part} = ''`, "1"],
      ],
      found,
    ),
  );
}

/** Whether a text ends as it starts. */
function canOverlap(text: string): boolean {
  return [...text].some((_, index) => index > 0 && text.startsWith([...text].slice(index).join("")));
}

function substringIndex([text, delimiter, count]: string[], { constants }: DuckCall): string {
  const bySplitting = using(`string_split(${text}, ${delimiter})`, (parts) =>
    joinList(`CASE WHEN ${count} > 0 THEN ${parts}[:${count}] ELSE ${parts}[${count}:] END`, delimiter),
  );
  // Spark counts delimiters that overlap, as the two "::" in ":::" do.
  const bySearching = usingAll([characters(text), characters(delimiter)], ([letters, sought]) => {
    const starts = filterList(
      `generate_series(1, len(${letters}))`,
      (start) => `${mapList(sought, (_, offset) => `${letters}[${start} + ${offset} - 1]`)} = ${sought}`,
    );
    return using(`list_extract(${starts}, ${count})`, (start) => {
      const [before, after] = [`left(${text}, ${start} - 1)`, `substring(${text}, ${start} + len(${sought}))`];
      return `coalesce(CASE WHEN ${count} > 0 THEN ${before} ELSE ${after} END, ${text})`;
    });
  });
  const known = constants[1];
  const staysApart = typeof known === "string" && !canOverlap(known);
  const result = cases([[`${delimiter} = '' OR ${count} = 0`, "''"]], staysApart ? bySplitting : bySearching);
  return unlessNull([text, delimiter, count], result);
}

function splitPart([text, delimiter, index]: string[]): string {
  const result = cases(
    [
      [`${index} = 0`, raise("INVALID_INDEX_OF_ZERO", "The index 0 is invalid: the first part has the index 1.")],
      [`${delimiter} = ''`, `CASE WHEN ${index} IN (1, -1) THEN ${text} ELSE '' END`],
    ],
    `coalesce(string_split(${text}, ${delimiter})[${index}], '')`,
  );
  return unlessNull([text, delimiter, index], result);
}

function findInSet([item, set]: string[]): string {
  return unlessNull([item, set], `coalesce(list_position(string_split(${set}, ','), ${item}), 0)`);
}

function search(duckName: string): Overloads {
  return {
    "string, string -> boolean": `${duckName}($0, $1)`,
    "exact binary, exact binary -> boolean": refused("of two binary values"),
  };
}

function size(ofString: string, ofBytes: string): Overloads {
  return { "string -> int": asInt(ofString), "exact binary -> int": asInt(ofBytes) };
}

export const SUBSTRING_FUNCTIONS: readonly FunctionDefinition[] = [
  scalar(
    "length|char_length|character_length|len",
    "The number of code points in a string, or of bytes in a binary value.",
    size("length($0)", "octet_length($0)"),
  ),
  scalar("octet_length", "The number of bytes.", size("strlen($0)", "octet_length($0)")),
  scalar("bit_length", "The number of bits.", size("8 * strlen($0)", "8 * octet_length($0)")),
  scalar("substring|substr", "The part from a position, which counts from the end if it is negative.", {
    [`string, int, int = ${INT_MAX} -> string`]: substringCall,
    [`exact binary, int, int = ${INT_MAX} -> binary`]: subBytes,
  }),
  scalar("left", "The first characters or bytes.", {
    "string, int -> string": `left($0, ${atLeast(0, "$1")})`,
    "exact binary, int -> binary": ([bytes, length]) => subBytes([bytes, "1", length]),
  }),
  scalar("right", "The last characters.", { "string, int -> string": `right($0, ${atLeast(0, "$1")})` }),
  scalar("overlay", "A string with another written over it from a position. Refuses binary values.", {
    "string, string, int, int = -1 -> string": {
      coerce({ givenTypes, types }) {
        if (givenTypes.slice(0, 2).every(({ kind }) => kind !== "binary")) return types;
        throw unsupported("`overlay` of binary values");
      },
      duck: overlay,
    },
  }),
  scalar("instr", "The position of the second string in the first, or 0.", {
    "string, string -> int": asInt("instr($0, $1)"),
  }),
  scalar("locate|position", "The position of the first string in the second, from a position on, or 0.", {
    "string, string, int = 1 -> int": locate,
  }),
  scalar("contains", "Whether the first string holds the second. Refuses binary values.", search("contains")),
  scalar("startswith", "Whether the first string starts with the second. Refuses binary values.", search("prefix")),
  scalar("endswith", "Whether the first string ends with the second. Refuses binary values.", search("suffix")),
  scalar("substring_index", "What precedes the nth delimiter, or follows the nth from the end if n is negative.", {
    "string, string, int -> string": substringIndex,
  }),
  scalar("split_part", "The nth part between delimiters, from the end if n is negative.", {
    "string, string, int -> string": splitPart,
  }),
  scalar("find_in_set", "The position of a string in a list that commas separate, or 0.", {
    "string, string -> int": findInSet,
  }),
];
