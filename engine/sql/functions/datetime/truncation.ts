/** Rounding dates and timestamps down to a unit. A unit that Spark does not know gives NULL. */
import { fixedOffset } from "../../types/datetime-text.js";
import { duckNull, fromWallClock, toWallClock } from "../../types/index.js";
import { type DuckCall, type FunctionDefinition, scalar } from "../definition.js";
import { cases, using } from "../text/pieces.js";

type Units = Readonly<Record<string, readonly string[]>>;

/** DuckDB's name for each unit, and Spark's. */
const DATE_UNITS: Units = {
  year: ["YEAR", "YYYY", "YY"],
  quarter: ["QUARTER"],
  month: ["MONTH", "MM", "MON"],
  week: ["WEEK"],
};

const TIMESTAMP_UNITS: Units = {
  ...DATE_UNITS,
  day: ["DAY", "DD"],
  hour: ["HOUR"],
  minute: ["MINUTE"],
  second: ["SECOND"],
  millisecond: ["MILLISECOND"],
  microsecond: ["MICROSECOND"],
};

/** What `truncate` makes of the unit that the argument at `index` names. */
function byUnit(
  units: Units,
  args: string[],
  index: number,
  call: DuckCall,
  truncate: (unit: string) => string,
): string {
  const constant = call.constants[index];
  if (constant === undefined) {
    const isNamed = (names: readonly string[]): string => `upper(${args[index]}) IN ('${names.join("', '")}')`;
    return cases(Object.entries(units).map(([unit, names]) => [isNamed(names), truncate(unit)]));
  }
  const unit = Object.keys(units).find((key) => units[key].includes(String(constant).toUpperCase()));
  return unit === undefined ? duckNull(call.type) : truncate(unit);
}

function truncateTimestamp(timestamp: string, unit: string, sessionZone: string): string {
  const zone = unit.endsWith("second") ? "UTC" : sessionZone;
  const truncated = (clock: string): string => `date_trunc('${unit}', ${clock})`;
  if (unit in DATE_UNITS || fixedOffset(zone) !== undefined) {
    return fromWallClock(truncated(toWallClock(timestamp, zone)), zone);
  }
  // In an hour that the clocks show twice, a timestamp stays in its own pass.
  return using(toWallClock(timestamp, zone), (clock) => {
    const sameOffset = `make_timestamptz(epoch_us(${timestamp}) - epoch_us(${clock}) + epoch_us(${truncated(clock)}))`;
    const holds = `${toWallClock(sameOffset, zone)} = ${truncated(clock)}`;
    return cases([[holds, sameOffset]], fromWallClock(truncated(clock), zone));
  });
}

export const TRUNCATION_FUNCTIONS: readonly FunctionDefinition[] = [
  scalar("trunc", "The first day of a date's 'YEAR', 'QUARTER', 'MONTH' or 'WEEK'.", {
    "date, string -> date": (args, call) =>
      byUnit(DATE_UNITS, args, 1, call, (unit) => `CAST(date_trunc('${unit}', ${args[0]}) AS DATE)`),
  }),
  scalar("date_trunc", "A timestamp rounded down to a unit from 'YEAR' to 'MICROSECOND', which comes first.", {
    "string, timestamp -> timestamp": (args, call) =>
      byUnit(TIMESTAMP_UNITS, args, 0, call, (unit) => truncateTimestamp(args[1], unit, call.timeZone)),
    "string, exact date -> timestamp": (args, call) =>
      byUnit(TIMESTAMP_UNITS, args, 0, call, (unit) =>
        fromWallClock(`date_trunc('${unit in DATE_UNITS ? unit : "day"}', ${args[1]})`, call.timeZone),
      ),
  }),
];
