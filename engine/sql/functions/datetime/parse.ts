/**
 * Reads a timestamp by a Java pattern. DuckDB's `strptime` is far more lenient than Java, so the pattern becomes a
 * regular expression with a group for each field, and the fields are checked one by one.
 */
import { duckString, fromWallClock, isMatch, MICROS_PER } from "../../types/index.js";
import { cases, using } from "../text/pieces.js";
import { printCharacter } from "../text/regex/character-set.js";
import { type PatternPart, readPattern, refusePattern } from "./pattern.js";

type Slot = "year" | "month" | "day" | "dayOfYear" | "half" | "hour" | "minute" | "second" | "micros" | "offset";

interface Field {
  readonly slot: Slot;
  /** What its text looks like. A number that is out of range does not match, if its width is fixed. */
  readonly shape: string;
  /** Its number, from its text. NULL if the text is empty. */
  readonly value: (text: string) => string;
  /** Set for digits of which Java reads as many as it can. */
  readonly stretches?: boolean;
}

const MONTHS = "january february march april may june july august september october november december".split(" ");

const number = (text: string): string => `TRY_CAST(${text} AS BIGINT)`;

/** For each letter, its slot and the two digits that it allows. */
const TWO_DIGITS: Readonly<Record<string, readonly [Slot, string]>> = {
  M: ["month", "0[1-9]|1[0-2]"],
  L: ["month", "0[1-9]|1[0-2]"],
  d: ["day", "0[1-9]|[12]\\d|3[01]"],
  H: ["hour", "[01]\\d|2[0-3]"],
  k: ["hour", "0[1-9]|1\\d|2[0-4]"],
  h: ["hour", "0[1-9]|1[0-2]"],
  K: ["hour", "0\\d|1[01]"],
  m: ["minute", "[0-5]\\d"],
  s: ["second", "[0-5]\\d"],
};

function smallNumber(letters: string): Field {
  const [slot, digits] = TWO_DIGITS[letters[0]];
  const cycle = { h: " % 12", k: " % 24" }[letters[0]] ?? "";
  const value = (text: string): string => number(text) + cycle;
  if (letters.length === 2) return { slot, shape: digits, value };
  const oneDigit = new RegExp(`^(${digits})$`).test("00") ? "\\d" : "[1-9]";
  return { slot, shape: `0{0,17}(?:${digits})|${oneDigit}`, value, stretches: true };
}

function offsetField(letters: string): Field {
  const style = letters[0] === "Z" ? 2 : letters.length;
  const [minutes, zero] = [
    ["(?:[0-5]\\d)?", "(?:00)?"],
    ["[0-5]\\d", "00"],
    [":[0-5]\\d", ":00"],
  ][style - 1];
  return {
    slot: "offset",
    shape: `${letters[0] === "X" ? "z|" : ""}[+-](?:(?:0\\d|1[0-7])${minutes}|18${zero})`,
    stretches: style === 1,
    value(text) {
      const hoursAndMinutes = number(`rpad(replace(${text}, ':', ''), 5, '0')`);
      const seconds = using(hoursAndMinutes, (both) => `(${both} // 100 * 3600 + ${both} % 100 * 60)`);
      return cases([[`${text} <> ''`, `coalesce(${seconds}, 0)`]]);
    },
  };
}

function fieldFor(letters: string): Field | undefined {
  const is = (shape: RegExp): boolean => shape.test(letters);
  if (is(/^yy$/)) return { slot: "year", shape: "\\d\\d", value: (text) => `2000 + ${number(text)}` };
  if (is(/^(y|yyy)$/)) return { slot: "year", shape: `-?\\d{${letters.length},6}`, value: number, stretches: true };
  if (is(/^yyyy$/)) return { slot: "year", shape: "\\d{4}|\\+\\d{5,6}|-\\d{4,6}", value: number, stretches: true };
  if (is(/^[MLdHkhKms]{1,2}$/)) return smallNumber(letters);
  if (is(/^[ML]{3,4}$/)) {
    const names = MONTHS.map((name) => (letters.length === 3 ? name.slice(0, 3) : name));
    const value = (text: string): string => `list_position(['${names.join("', '")}'], lower(${text}))`;
    return { slot: "month", shape: names.join("|"), value };
  }
  if (is(/^D{1,3}$/)) {
    return { slot: "dayOfYear", shape: `\\d{${letters.length},3}`, value: number, stretches: letters.length < 3 };
  }
  if (is(/^a$/))
    return { slot: "half", shape: "[ap]m", value: (text) => `12 * CAST(lower(${text}) = 'pm' AS INTEGER)` };
  if (is(/^S{1,9}$/)) {
    const value = (text: string): string => number(`rpad(${text}, 6, '0')`);
    return { slot: "micros", shape: `\\d{1,${letters.length}}`, value, stretches: letters.length > 1 };
  }
  return is(/^[XxZ]{1,3}$/) ? offsetField(letters) : undefined;
}

/** Refuses the patterns that Java, which never goes back, reads otherwise than a regular expression does. */
function checkLayout(pattern: string, parts: readonly PatternPart[]): void {
  const layout = parts.map((part) => {
    if (part.kind === "text") return /^\d/.test(part.text) ? "0" : "-";
    if (part.kind !== "field") return part.kind === "open" ? "[" : "]";
    const { letters } = part;
    if (/^(a|[ML]{3,})$/.test(letters)) return "-";
    if (/^[XxZ]/.test(letters)) return letters.length === 1 && letters !== "Z" ? "-F" : "-";
    if (!fieldFor(letters)?.stretches) return "n";
    return letters[0] === "S" ? "F" : "N";
  });
  // N is a number of any width, n one of a fixed width, and F a field that leaves no digits to those after it.
  const text = layout.join("");
  if (/Nn*[[\]]*[NF0]|Nn*[[\]]+n|F[[\]]*[NnF0]/.test(text)) {
    throw refusePattern(pattern, "A number of no fixed width that runs into other digits", "Write `dd` for `d`.");
  }
  // After an optional section may come only other optional sections, or an offset.
  const afterOptional = pattern.replace(/'[^']*'/g, "-").replace(/\[[^[\]]*\]/g, "]");
  if (/\][^[\]XxZ]/.test(afterOptional)) {
    throw refusePattern(pattern, "An optional section before the end");
  }
}

interface Layout {
  /** Matches a whole text, with a group for each of `fields`. */
  readonly regex: string;
  readonly fields: readonly Field[];
}

function layoutOf(pattern: string): Layout {
  const parts = readPattern(pattern);
  const fields: Field[] = [];
  const shapes = parts.map((part) => {
    if (part.kind === "text") return [...part.text].map(printCharacter).join("");
    if (part.kind !== "field") return part.kind === "open" ? "(?:" : ")?";
    const field = fieldFor(part.letters);
    if (field === undefined) throw refusePattern(pattern, `Reading \`${part.letters}\``);
    if (fields.some(({ slot }) => slot === field.slot)) throw refusePattern(pattern, `Reading the ${field.slot} twice`);
    fields.push(field);
    return `(${field.shape})`;
  });
  checkLayout(pattern, parts);
  const letters = parts.map((part) => (part.kind === "field" ? part.letters : "")).join("");
  if (/a/.test(letters) && /[Hk]/.test(letters)) throw refusePattern(pattern, "`a` with a 24-hour clock", "Write `h`.");
  if (/D/.test(letters) && /[MLd]/.test(letters)) throw refusePattern(pattern, "`D` with a month or a day");
  const count = (kind: PatternPart["kind"]): number => parts.filter((part) => part.kind === kind).length;
  return { regex: `(?i)^${shapes.join("")}${")?".repeat(count("open") - count("close"))}$`, fields };
}

/** The wall clock that the fields name, or NULL. `slot` gives a field's number, or a default. */
function wallClock(slot: (name: Slot, otherwise: number) => string, hasDayOfYear: boolean): string {
  const year = slot("year", 1970);
  const date = hasDayOfYear
    ? using(`(make_date(${year}, 1, 1) + CAST(${slot("dayOfYear", 1)} - 1 AS INTEGER))`, (day) =>
        cases([[`year(${day}) = ${year}`, day]]),
      )
    : `make_date(${year}, ${slot("month", 1)}, ${slot("day", 1)})`;
  const seconds = `((${slot("half", 0)} + ${slot("hour", 0)}) * 60 + ${slot("minute", 0)}) * 60 + ${slot("second", 0)}`;
  return `try(${date} + to_microseconds(CAST(${seconds} AS BIGINT) * ${MICROS_PER.second} + ${slot("micros", 0)}))`;
}

/** The timestamp that `text` names, or NULL. Without `zone` it is a wall clock, and the pattern may have no offset. */
export function parseByPattern(text: string, pattern: string, zone: string | undefined): string {
  const { regex, fields } = layoutOf(pattern);
  const has = (name: Slot): boolean => fields.some(({ slot }) => slot === name);
  if (zone === undefined && has("offset")) throw refusePattern(pattern, "An offset for a timestamp without a zone");
  if (fields.length === 0) throw refusePattern(pattern, "Reading no field");
  const groups = `regexp_extract(${text}, ${duckString(regex)}, [${fields.map(({ slot }) => `'${slot}'`).join(", ")}])`;
  const read = (found: string): string => {
    const slot = (name: Slot, otherwise: number | string): string => {
      const field = fields.find((candidate) => candidate.slot === name);
      return field
        ? `coalesce(${field.value(`struct_extract(${found}, '${name}')`)}, ${otherwise})`
        : String(otherwise);
    };
    const clock = wallClock(slot, has("dayOfYear"));
    if (zone === undefined) return clock;
    if (!has("offset")) return fromWallClock(clock, zone);
    return using(clock, (local) => {
      const atOffset = `make_timestamptz(epoch_us(${local}) - ${slot("offset", "NULL")} * ${MICROS_PER.second})`;
      return `coalesce(${atOffset}, ${fromWallClock(local, zone)})`;
    });
  };
  const general = cases([[isMatch(text, regex), using(groups, read)]]);
  const quick = quickParse(text, pattern);
  return quick === undefined
    ? general
    : `coalesce(${zone === undefined ? quick : fromWallClock(quick, zone)}, ${general})`;
}

const FIXED_WIDTH: Readonly<Record<string, string>> = { yyyy: "%Y", MM: "%m", dd: "%d", HH: "%H", mm: "%M", ss: "%S" };

/** For a whole date in digits of fixed widths, `strptime` is right wherever the text has just that shape. */
function quickParse(text: string, pattern: string): string | undefined {
  const parts = readPattern(pattern);
  const formats = parts.map((part) => {
    if (part.kind === "field") return FIXED_WIDTH[part.letters];
    return part.kind === "text" && /^[-/.: T]$/.test(part.text) ? part.text : undefined;
  });
  if (formats.includes(undefined) || !["%Y", "%m", "%d"].every((field) => formats.includes(field))) return undefined;
  const format = formats.join("");
  const shape = format.replace("%Y", "[1-9][0-9][0-9][0-9]").replace(/%./g, "[0-9][0-9]");
  return cases([[`${text} GLOB '${shape}'`, `try_strptime(${text}, '${format}')`]]);
}
