/** Writes a date or a timestamp by a Java pattern, with one call of DuckDB's `strftime` wherever that can do it. */
import { bind, duckString, MICROS_PER, toWallClock } from "../../types/index.js";
import { cases, using } from "../text/pieces.js";
import { readPattern, refusePattern } from "./pattern.js";

const SPECIFIERS: Readonly<Record<string, string>> = {
  M: "%-m",
  MM: "%m",
  MMM: "%b",
  MMMM: "%B",
  d: "%-d",
  dd: "%d",
  D: "%-j",
  DDD: "%j",
  E: "%a",
  EE: "%a",
  EEE: "%a",
  EEEE: "%A",
  a: "%p",
  H: "%-H",
  HH: "%H",
  h: "%-I",
  hh: "%I",
  m: "%-M",
  mm: "%M",
  s: "%-S",
  ss: "%S",
  SSS: "%g",
  SSSSSS: "%f",
};

/** Right only for the years 1 to 9999. */
const YEAR_SPECIFIERS: Readonly<Record<string, string>> = { yy: "%y", yyyy: "%Y" };

/** What is written: a DuckDB TIMESTAMP, and for an instant the seconds by which that clock is ahead of UTC. */
interface Moment {
  readonly clock: string;
  readonly offset?: string;
}

function padded(number: string, width: number): string {
  return `printf('%0${width}d', ${number})`;
}

/** With an era, `y` counts the years of that era. Without, it has a sign. */
function yearText(clock: string, width: number, hasEra: boolean): string {
  const year = hasEra ? cases([[`year(${clock}) < 1`, `1 - year(${clock})`]], `year(${clock})`) : `year(${clock})`;
  if (width === 2) return padded(`abs(${year}) % 100`, 2);
  const plus = width < 4 ? [] : [[`${year} >= ${10 ** width}`, "'+'"] as const];
  return `${cases([[`${year} < 0`, "'-'"], ...plus], "''")} || ${padded(`abs(${year})`, width)}`;
}

function offsetText(offset: string, letters: string): string {
  const style = letters[0] === "Z" ? 2 : letters.length;
  const sign = `CASE WHEN ${offset} < 0 THEN '-' ELSE '+' END`;
  const minutes = padded(`abs(${offset}) // 60 % 60`, 2);
  const ending = [`coalesce(nullif(${minutes}, '00'), '')`, minutes, `':' || ${minutes}`][style - 1];
  const text = `${sign} || ${padded(`abs(${offset}) // 3600`, 2)} || ${ending}`;
  return letters[0] === "X" ? cases([[`${offset} = 0`, "'Z'"]], text) : text;
}

function fieldText(letters: string, { clock, offset }: Moment, hasEra: boolean): string | undefined {
  const width = letters.length;
  const is = (shape: RegExp): boolean => shape.test(letters);
  if (is(/^y{1,6}$/)) return yearText(clock, width, hasEra);
  if (is(/^G{1,3}$/)) return `CASE WHEN year(${clock}) < 1 THEN 'BC' WHEN year(${clock}) >= 1 THEN 'AD' END`;
  if (is(/^DD$/)) return padded(`dayofyear(${clock})`, width);
  if (is(/^[Qq]{1,2}$/)) return padded(`quarter(${clock})`, width);
  if (is(/^QQQ$/)) return `'Q' || quarter(${clock})`;
  if (is(/^QQQQ$/)) return `['1st', '2nd', '3rd', '4th'][quarter(${clock})] || ' quarter'`;
  if (is(/^k{1,2}$/)) return padded(`(hour(${clock}) + 23) % 24 + 1`, width);
  if (is(/^K{1,2}$/)) return padded(`hour(${clock}) % 12`, width);
  if (is(/^S{1,9}$/)) return `rpad(strftime(${clock}, '%f'), ${width}, '0')`;
  return is(/^[XxZ]{1,3}$/) && offset !== undefined ? offsetText(offset, letters) : undefined;
}

function write(pattern: string, moment: Moment): string {
  const parts = readPattern(pattern);
  const hasEra = parts.some((part) => part.kind === "field" && part.letters[0] === "G");
  const print = (specifiers: Readonly<Record<string, string>>): string => {
    const pieces: string[] = [];
    let format = "";
    const flush = (): void => {
      if (format !== "") pieces.push(`strftime(${moment.clock}, ${duckString(format)})`);
      format = "";
    };
    for (const part of parts) {
      if (part.kind === "text") format += part.text.replaceAll("%", "%%");
      if (part.kind !== "field") continue;
      // In English a month has the same name alone, `L`, as in a date.
      const specifier = specifiers[part.letters.replaceAll("L", "M")];
      if (specifier !== undefined) {
        format += specifier;
        continue;
      }
      const text = fieldText(part.letters, moment, hasEra);
      if (text === undefined) throw refusePattern(pattern, `Writing \`${part.letters}\``);
      flush();
      pieces.push(text);
    }
    flush();
    return pieces.length === 0 ? cases([[`${moment.clock} IS NOT NULL`, "''"]]) : `(${pieces.join(" || ")})`;
  };
  const [usual, general] = [print({ ...SPECIFIERS, ...YEAR_SPECIFIERS }), print(SPECIFIERS)];
  const isUnusual = `${moment.clock} < TIMESTAMP '0001-01-01' OR ${moment.clock} >= TIMESTAMP '10000-01-01'`;
  return usual === general ? usual : cases([[isUnusual, general]], usual);
}

/** Writes a DuckDB DATE or TIMESTAMP, which has no zone. */
export function formatWallClock(wallClock: string, pattern: string): string {
  return using(wallClock, (clock) => write(pattern, { clock }));
}

export function formatTimestamp(timestamp: string, pattern: string, zone: string): string {
  return bind([timestamp, toWallClock(timestamp, zone)], ([instant, clock]) =>
    write(pattern, { clock, offset: `((epoch_us(${clock}) - epoch_us(${instant})) // ${MICROS_PER.second})` }),
  );
}
