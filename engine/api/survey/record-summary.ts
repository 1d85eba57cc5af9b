// The types, nulls and range of each field of some records, found for each partition and then merged.

import { groupBy, maxBy, sum } from "../../util/collections.js";
import { datumOf, fieldNamesOf, valueOfField, widened } from "./record-fields.js";
import { type ColumnSummary, type Field, MOST_COLUMNS, type Summary, typeOfValue, type ValueKind } from "./survey.js";

type Range = readonly [number | bigint, number | bigint];

/** The values of one type in one field. A null has a type too, so that a field of nulls is known to exist. */
interface TypeCount {
  readonly type: string;
  count: number;
  ordinary: number;
  isWhole: boolean;
  range: Range | null;
}

export interface PartialSummary {
  readonly rows: number;
  readonly fields: readonly (readonly [name: string, types: TypeCount[]])[];
}

const KINDS: ReadonlyMap<string, ValueKind> = new Map([
  ["number", "number"],
  ["bigint", "number"],
  ["Date", "time"],
  ["string", "text"],
]);

/** Without `wanted`, it finds the fields as it goes. One more than the most is kept, to tell that there are more. */
export function summarisePartition(records: Iterable<unknown>, wanted: readonly Field[] | undefined): PartialSummary {
  const fields = new Map((wanted ?? []).map((field) => [field.name, { field, types: [] as TypeCount[] }]));
  let rows = 0;
  for (const record of records) {
    rows++;
    for (const name of wanted || fields.size > MOST_COLUMNS ? [] : fieldNamesOf(record)) {
      if (!fields.has(name) && fields.size <= MOST_COLUMNS) fields.set(name, { field: { name }, types: [] });
    }
    for (const { field, types } of fields.values()) {
      const value = valueOfField(record, field);
      if (value !== undefined) countValue(types, value);
    }
  }
  return { rows, fields: Array.from(fields, ([name, { types }]) => [name, types]) };
}

function countValue(types: TypeCount[], value: unknown): void {
  const type = typeOfValue(value);
  let own = types.find((other) => other.type === type);
  if (!own) {
    own = { type, count: 0, ordinary: 0, isWhole: true, range: null };
    types.push(own);
  }
  own.count++;
  const plain = value instanceof Date ? value.getTime() : value;
  if (typeof plain === "number" && !Number.isFinite(plain)) return;
  own.ordinary++;
  if (typeof plain === "number" && !Number.isInteger(plain)) own.isWhole = false;
  if (typeof plain === "number" || typeof plain === "bigint") own.range = widened(own.range, plain);
}

export function mergeSummaries(parts: readonly PartialSummary[], wanted: readonly Field[] | undefined): Summary {
  const rows = sum(parts, (part) => part.rows);
  const byName = groupBy(
    parts.flatMap((part) => part.fields),
    ([name]) => name,
  );
  const typesOf = ({ name }: Field): TypeCount[] => (byName.get(name) ?? []).flatMap(([, types]) => types);
  const fields = wanted
    ? wanted.filter((field) => rows === 0 || typesOf(field).length > 0)
    : Array.from(byName.keys(), (name) => ({ name }));
  const columns = fields.slice(0, MOST_COLUMNS).map((field) => columnOf(field, typesOf(field), rows));
  return { rows, columns, hasMoreColumns: fields.length > MOST_COLUMNS };
}

function columnOf(field: Field, counts: readonly TypeCount[], rows: number): ColumnSummary {
  const total = (some: readonly TypeCount[]): number => sum(some, ({ count }) => count);
  const present = counts.filter(({ type }) => type !== "null");
  const types = [...groupBy(present, ({ type }) => type)].sort(([, a], [, b]) => total(b) - total(a));
  const byKind = groupBy(present, ({ type }) => KINDS.get(type) ?? "other");
  const [kind, usual] = maxBy<[ValueKind, TypeCount[]]>([["other", []], ...byKind], ([, some]) => total(some));
  const range = usual.flatMap((count) => count.range ?? []).reduce<Range | null>(widened, null);
  return {
    ...field,
    type: types.map(([type]) => type).join(" | ") || "null",
    kind,
    nulls: rows - total(present),
    ordinary: sum(usual, ({ ordinary }) => ordinary),
    isWhole: usual.every(({ isWhole }) => isWhole),
    range: range && [datumOf(range[0], { kind }), datumOf(range[1], { kind })],
  };
}
