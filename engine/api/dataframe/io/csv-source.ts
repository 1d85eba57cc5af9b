// CSV files as a DataFrame. `sc.csv` reads them, so that the two give one result for any file.

import { inChunkLengths } from "../../../backends/rows/encode.js";
import { matchesOf } from "../../../io/column-names.js";
import type { DateOrder } from "../../../io/csv/dates.js";
import { readCsv as readSplit } from "../../../io/csv/reader.js";
import { csvSource } from "../../../io/csv/source.js";
import { listed } from "../../../io/errors.js";
import type { FileSystem } from "../../../io/file-system.js";
import type { Paths } from "../../../io/listing.js";
import type { CsvColumns, CsvOptions } from "../../../io/options.js";
import type { CsvSplit } from "../../../io/source.js";
import { call, column, type Expression, type Query } from "../../../sql/index.js";
import * as sql from "../../../sql/types/index.js";
import { Frame } from "../frame.js";
import { literalOf } from "../literals.js";
import { rddSource } from "../rdds/from-records.js";
import { mapToLists } from "../rdds/lists.js";
import type { SessionState } from "../session-state.js";
import { ColumnGuess } from "./csv-inference.js";
import { type Options, withoutUndefined } from "./options.js";
import { checkHasColumns, identityOf, inferOnce, readInDriver } from "./records.js";
import { type CsvColumn, csvRows } from "./text-cells.js";

type Records = Record<string, string>[];

interface Found extends sql.StructField {
  readonly key: string;
  readonly dateOrder?: DateOrder | null;
  /** Whether `sc.csv` converts it, by its rules for decimal marks. */
  readonly isNumber?: boolean;
}

/** The function that reads each kind of column with a pattern, and the option that gives the pattern. */
const PATTERNS = [
  ["date", "to_date", "dateFormat"],
  ["timestamp", "to_timestamp", "timestampFormat"],
  ["timestamp_ntz", "to_timestamp_ntz", "timestampNTZFormat"],
] as const;

export function readCsv(
  session: SessionState,
  paths: Paths,
  options: Options,
  given?: readonly sql.StructField[],
): Frame {
  const fs = session.driver.fileSystem;
  const infers = options.flag("inferSchema") ?? true;
  const patterns = PATTERNS.map(([kind, name, option]) => ({ kind, name, pattern: options.text(option) }));
  let layout = layoutOptions(options, patterns.find(({ pattern }) => pattern)?.pattern);
  options.refuseOthers();

  if (given && layout.header === undefined) layout = { ...layout, header: startsWithNames(fs, paths, layout, given) };
  const infer = (): Found[] => inferColumns(fs, paths, layout, infers);
  const found = given
    ? matchColumns(fs, paths, layout, given)
    : inferOnce(session, csvSource(paths, layout), ["csv", layout, infers], infer);
  const parser = (type: sql.DataType): (typeof patterns)[number] | undefined =>
    given && patterns.find(({ kind, pattern }) => pattern && kind === type.kind);
  const { timeZone } = session.conf;
  const columns = found.map(({ name, key, type, dateOrder }): CsvColumn => {
    const dates = { dateOrder: dateOrder ?? layout.dateOrder ?? null, firstYear: layout.firstYear ?? null, timeZone };
    return { name, key, type: parser(type) ? sql.STRING : type, ...dates };
  });

  const detail = [paths].flat().join(",");
  const fields = checkHasColumns(
    columns.map(({ name, type }) => ({ name, type })),
    detail,
  );
  const { nullValues = [] } = layout;
  const records = session.context.csv(paths, { ...layout, columns: conversions(found) });
  const rows = mapToLists(records, "convert cells", (own) => inChunkLengths(csvRows(own, columns, nullValues)));
  const source = rddSource(session, rows, fields, identityOf(session, "csv", paths, fields, layout));
  const input: Query = { kind: "relation", relation: source };
  const items = found.map(({ name, type }): Expression => {
    const parse = parser(type);
    if (!parse) return column(name);
    return { kind: "alias", child: call(parse.name, column(name), literalOf(parse.pattern)), names: [name] };
  });
  const query: Query = found.some(({ type }) => parser(type)) ? { kind: "select", input, items } : input;
  return new Frame(session, { operator: "csv", detail, parents: source.parents }, () => query);
}

/** Spark's options as those of `sc.csv`, whose own may be given too. */
function layoutOptions(options: Options, datePattern: string | undefined): CsvOptions {
  const quote = options.choice("quote", ['"', "", "\0"]);
  const trims = ["trim", "ignoreLeadingWhiteSpace", "ignoreTrailingWhiteSpace"].map((name) => options.flag(name));
  const isPermissive = options.choice("mode", ["FAILFAST", "PERMISSIVE"]) === "PERMISSIVE";
  // A quoted value may always span lines.
  options.flag("multiLine");
  const letters = [...new Set(datePattern?.replace(/'.*?'/g, "").match(/[yMd]/g))].join("").toLowerCase();
  return withoutUndefined({
    header: options.flag("header"),
    separator: options.text("sep", "delimiter", "separator")?.replace("\\t", "\t"),
    encoding: options.text("encoding", "charset"),
    escape: options.choice("escape", ['"', "\\"]),
    quotes: quote === undefined ? options.flag("quotes") : quote === '"',
    trim: trims.includes(true) || trims[0],
    decimal: options.choice("decimal", [".", ","]),
    dateOrder:
      options.choice("dateOrder", ["dmy", "mdy", "ymd"]) ??
      (["dmy", "mdy", "ymd"] as const).find((order) => order === letters),
    // Spark's "yy" is a year from 2000 on.
    firstYear: options.number("firstYear") ?? (datePattern ? 2000 : undefined),
    nullValues: options.list("nullValue", "nullValues"),
    skipLines: options.number("skipLines"),
    shortRows: options.flag("shortRows") ?? (isPermissive || undefined),
    guardFormulas: options.flag("guardFormulas"),
  });
}

/** Naming every column also matches files that spell a name in different cases. */
function conversions(found: readonly Found[]): CsvColumns {
  return Object.fromEntries(found.map(({ key, isNumber }) => [key, isNumber ? "number" : "string"]));
}

function namesOf(split: CsvSplit): string[] {
  return [...split.layout.columns.map(({ name }) => name), ...split.constants.map(([name]) => name)];
}

function firstSplit(fs: FileSystem, paths: Paths, layout: CsvOptions): CsvSplit | undefined {
  const source = csvSource(paths, layout);
  return source.plan(fs, source.list(fs), 1)[0] as CsvSplit | undefined;
}

/** With a schema, Spark expects no header. One that has the schema's own names is still not data. */
function startsWithNames(fs: FileSystem, paths: Paths, layout: CsvOptions, given: readonly sql.StructField[]): boolean {
  let split: CsvSplit | undefined;
  try {
    split = firstSplit(fs, paths, { ...layout, header: true });
  } catch {
    // What cannot be a header is read as a row, and any other fault is met again.
    return false;
  }
  const names = split?.layout.columns.map(({ name }) => name) ?? [];
  return (
    given.filter(({ name }) => matchesOf(name, names).length > 0).length * 2 > Math.min(names.length, given.length)
  );
}

/** A schema's columns are the file's by name if the header has them all, and else by position as in Spark. */
function matchColumns(fs: FileSystem, paths: Paths, layout: CsvOptions, given: readonly sql.StructField[]): Found[] {
  const nested = given.find(({ type }) => sql.isNested(type));
  if (nested) throw sql.unsupported(`A CSV column of the type ${sql.typeName(nested.type)}`);
  const split = firstSplit(fs, paths, layout);
  const names = split ? namesOf(split) : given.map(({ name }) => name);
  const byName = given.map(({ name }) => matchesOf(name, names));
  const hasAll = byName.every((matches) => matches.length === 1);
  if (!hasAll && given.length > names.length) {
    throw new RangeError(
      `The schema has ${given.length} columns, and ${split?.path} has ${names.length}: ${listed(names)}.`,
    );
  }
  return given.map((field, i) => ({
    ...field,
    key: names[hasAll ? byName[i][0] : i],
    isNumber: sql.isFloating(field.type),
  }));
}

function inferColumns(fs: FileSystem, paths: Paths, layout: CsvOptions, infers: boolean): Found[] {
  const style = { dateOrder: layout.dateOrder ?? null, firstYear: layout.firstYear ?? null };
  const guesses = new Map<string, ColumnGuess>();
  const guessesOf = (split: CsvSplit): [name: string, guess: ColumnGuess][] => {
    const own = new Set(namesOf(split));
    // An earlier file may spell a name in another case.
    const others = [...guesses.keys()].filter((name) => !own.has(name));
    return [...own].map((name) => {
      const key = guesses.has(name) ? name : (others[matchesOf(name, others)[0]] ?? name);
      const guess = guesses.get(key) ?? new ColumnGuess(style);
      guesses.set(key, guess);
      return [name, guess];
    });
  };
  const { nullValues } = layout;
  for (const { split, lists } of readInDriver(fs, csvSource(paths, layout), readSplit)) {
    const columns = guessesOf(split);
    for (const records of infers ? (lists as Iterable<Records>) : []) {
      for (const [name, guess] of columns) {
        for (const record of records) if (!nullValues?.includes(record[name].trim())) guess.add(record[name]);
      }
    }
  }
  const found = [...guesses].map(([name, guess]): Found => {
    const { type } = guess;
    const dateOrder = sql.isDatetime(type) ? guess.dateOrder(name) : undefined;
    return { name, key: name, type, dateOrder, isNumber: type.kind === "double" };
  });
  const isLocal =
    found.some(({ name, isNumber }) => isNumber && guesses.get(name)?.isSpelled) || layout.decimal === ",";
  const grouped = found.filter(({ name, isNumber }) => isNumber && guesses.get(name)?.mayBeGrouped);
  return isLocal ? withWholeNumbers(fs, paths, layout, found, grouped) : found;
}

/** Reads the numbers of a file with local spellings: to report one that is ambiguous now, and to see which are whole. */
function withWholeNumbers(
  fs: FileSystem,
  paths: Paths,
  layout: CsvOptions,
  found: Found[],
  candidates: Found[],
): Found[] {
  const largest = new Map(candidates.map(({ key }) => [key, 0]));
  const source = csvSource(paths, { ...layout, columns: conversions(found) });
  for (const { lists } of readInDriver(fs, source, readSplit)) {
    for (const records of lists as Iterable<Record<string, number | null>[]>) {
      for (const [key, most] of largest) {
        const sizes = records.map((record) => Math.abs(record[key] ?? 0));
        if (sizes.every(Number.isSafeInteger))
          largest.set(
            key,
            sizes.reduce((a, b) => Math.max(a, b), most),
          );
        else largest.delete(key);
      }
    }
  }
  return found.map((column) => {
    const most = largest.get(column.key);
    return most === undefined ? column : { ...column, type: most < 2 ** 31 ? sql.INT : sql.BIGINT };
  });
}
