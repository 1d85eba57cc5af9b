import { quoted } from "../values.js";
import type { Hints } from "./hint.js";

const list = (text: string) => text.split(" ");
const texts = (values: readonly string[]) => [...quoted(values), "CAST(NULL AS STRING)"];

const WRITTEN = quoted([
  ...list("yyyy-MM-dd yyyyMM d/M/yy y yyyyy D DD DDD QQQ Q QQQQ LLL k:KK HH:mm:ss.S ss.SSSSSSSSS X xx XXX Z YYYY %d"),
  ...["yyyy-MM-dd'T'HH:mm:ss.SSS", "EEE, MMM d", "EEEE MMMM", "h:mm a", "hh 'o''clock' ''", "y G", "yyyy[ HH]", ""],
]);

/** Each pattern, with texts that fit it and texts that nearly do. */
const READ: Record<string, string> = {
  "yyyy-MM-dd": "2024-02-29|2023-02-29|2024-1-5|24-01-05|2024-01-05 | 2024-01-05|0000-01-01|+12345-01-01|12345-01-01|",
  "yyyy-MM-dd HH:mm:ss":
    "2024-03-10 02:30:00|2024-11-03 01:30:00|2024-01-05|2024-01-05 24:00:00|2024-01-05 10:20:60|1969-12-31 23:59:59",
  "d/M/yy": "5/1/24|05/01/99|31/4/24|005/1/00|5/1/2024|0/1/24|5/13/24",
  "M/d/y H:m": "1/5/2024 7:5|12/31/1 23:59|1/5/-44 0:0|1/5/2024 24:0",
  yyyyMMdd: "20240229|20230229|2024015|202401050|00010101",
  yyyyMMddHHmm: "202402291030|2024022910",
  "dd MMM yyyy": "05 Jan 2024|05 JAN 2024|05 January 2024|5 Jan 2024|31 sep 2024",
  "MMMM d, yyyy h:mm a": "January 5, 2024 12:05 AM|may 5, 2024 12:05 pm|May 5, 2024 13:05 PM|Jan 5, 2024 1:05 AM",
  "yyyy-MM-dd'T'HH:mm:ss.SSSXXX":
    "2024-01-05T10:20:30.123Z|2024-01-05t10:20:30.1-05:30|2024-01-05T10:20:30.1234Z|2024-01-05T10:20:30.5+0100",
  "yyyy-MM-dd HH:mmX": "2024-01-05 10:20+01|2024-01-05 10:20-0030|2024-01-05 10:20+19|2024-01-05 10:20",
  "yyyy-MM-dd[ HH:mm[:ss]]": "2024-01-05|2024-01-05 10:20|2024-01-05 10:20:30|2024-01-05 10",
  "HH:mm:ss[.SSSSSSSSS][Z]": "10:20:30|10:20:30.123456789|10:20:30+0100|10:20:30.|10:20:30Z",
  "yyyy-DDD": "2024-366|2023-366|2024-001|2024-000|2024-1",
  "hh:mm": "12:30|01:30|00:30",
  "yyyy-MM": "2024-02|2024-00",
};

function reading(name: string): Hints[string] {
  const entries = Object.entries(READ);
  const [first, second] = [entries.slice(0, 8), entries.slice(8)];
  // A placeholder has one digit, so patterns share the lists of texts in pairs.
  const pools = first.map(([, samples], index) => texts(`${samples}|${second[index]?.[1] ?? ""}`.split("|")));
  return {
    onlyCalls: true,
    args: { ...pools },
    calls: [
      ...entries.map(([pattern], index) => `${name}({${index % first.length}}, ${quoted([pattern])})`),
      ...list("string date timestamp timestamp_ntz atomic 1").map((type) => `${name}({${type}})`),
      ...list("date timestamp timestamp_ntz").map((type) => `${name}({${type}}, 'yyyy')`),
    ],
  };
}

const READERS = "to_date try_to_date to_timestamp try_to_timestamp to_timestamp_ntz to_unix_timestamp unix_timestamp";
const UNITS = list("YEAR QUARTER MONTH WEEK DAY HOUR MINUTE SECOND MILLISECOND MICROSECOND");
const TRUNCATED = texts([...UNITS, ...list("yyyy yy mon MM dd decade")]);
const FIELDS = list("YEAR YEAROFWEEK QUARTER MONTH WEEK DAY DOW DAYOFWEEK_ISO DOY HOUR MINUTE SECOND secs d century");
const ZONES = texts(list("UTC America/New_York America/New_York Europe/Oslo Asia/Kolkata +05:30 -8 GMT+1 PST nowhere"));
const TIME_FIELDS = {
  0: list("2024 2024 2023 1 9999"),
  1: list("1 2 3 11 12 13"),
  2: list("1 3 10 29 31 int(NULL)"),
  3: list("0 1 2 23 24"),
  4: list("0 30 59 -1"),
  5: list("0 1.5 30.123456 59.999999 60 60.5 61"),
  6: ZONES.filter((zone) => zone !== "'nowhere'"),
};

export const DATETIME_HINTS: Hints = {
  ...Object.fromEntries(list(READERS).map((name) => [name, { ...reading(name), varies: false }])),
  "date_add date_sub add_months date_from_unix_date timestamp_seconds timestamp_millis timestamp_micros": {
    tame: true,
  },
  "make_ym_interval make_dt_interval make_interval": { tame: true },
  date_format: { args: { 1: WRITTEN } },
  to_char: {
    onlyCalls: true,
    args: { 1: WRITTEN },
    calls: ["to_char({date}, {const 1})", "to_varchar({timestamp}, {const 1})"],
  },
  from_unixtime: { args: { 0: list("0 -1 1704067200 1730611800 253402300800 -62198755200"), 1: WRITTEN } },
  trunc: { args: { 1: TRUNCATED } },
  window: {
    onlyCalls: true,
    args: { 0: quoted(["1 hour", "1 week", "1 day 30 Minutes", "250 milliseconds", "0 seconds"]) },
    calls: [
      ...list("timestamp timestamp_ntz date").map((type) => `window({${type}}, {const 0})`),
      "window({timestamp}, '1 day', '24 hours', '-5 hours')",
    ],
  },
  date_trunc: { args: { 0: TRUNCATED } },
  next_day: { args: { 1: texts(list("MO tue Wednesday TH Fri SA sunday x")) } },
  extract: {
    onlyCalls: true,
    args: { 0: FIELDS, 1: quoted(FIELDS) },
    calls: [
      ...list("date timestamp timestamp_ntz string").map((type) => `extract({const 0} FROM {${type}})`),
      ...list("year_month_interval day_time_interval interval").map((type) => `date_part({const 1}, {${type}})`),
      "datepart({const 1}, {atomic})",
    ],
  },
  timestampadd: {
    onlyCalls: true,
    tame: true,
    args: { 0: UNITS },
    calls: list("timestamp timestamp timestamp_ntz date").map((type) => `timestampadd({const 0}, {int}, {${type}})`),
  },
  timestampdiff: {
    onlyCalls: true,
    args: { 0: [...UNITS, "MONTH", "MONTH"] },
    calls: [
      ...list("timestamp timestamp_ntz date").map((type) => `timestampdiff({const 0}, {${type}}, {${type}})`),
      "datediff({const 0}, {date}, {timestamp})",
    ],
  },
  "from_utc_timestamp to_utc_timestamp": { args: { 1: ZONES } },
  convert_timezone: {
    onlyCalls: true,
    args: { 0: ZONES },
    calls: ["convert_timezone({0}, {timestamp_ntz})", "convert_timezone({0}, {const 0}, {timestamp})"],
  },
  "make_date make_timestamp make_timestamp_ntz try_make_timestamp try_make_timestamp_ntz": { args: TIME_FIELDS },
};
