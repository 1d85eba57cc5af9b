// The few questions that charts and profiles ask of data. Each answer is small, however large the data is.
// `RecordSurvey` answers them for an array, a Map or an RDD, and `FrameSurvey` for a DataFrame.

export interface Survey {
  /** The names of the columns, or those of the first records. */
  fieldNames(): Promise<string[]>;
  /** Without `fields`, it describes every column. A field that the data lacks is left out of the answer. */
  summarise(fields?: readonly Field[]): Promise<Summary>;
  /** For each column, its `limit` commonest values, or those whose `measure` is furthest from 0. */
  rank(columns: readonly RankedColumn[], limit: number, measure?: Measure): Promise<Ranking[]>;
  /** The totals of the rows that share their keys on `axes`, which must have few keys. */
  tally(axes: readonly Axis[], measure?: Measure): Promise<Cell[]>;
  /** The keys of about `fraction` of the rows, in their order. The same rows are chosen each time. */
  keysOfRows(axes: readonly Axis[], fraction: number): Promise<number[][]>;
}

export interface Field {
  readonly name: string;
  /** Its text, in the form of ISO 8601, is read as a time in UTC. */
  readonly textAsTime?: boolean;
}

/** The text that `textAsTime` reads. SQL and JavaScript take this pattern alike. */
export const ISO_TIME = /^\d{4}-\d\d(-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?Z?)?)?$/;

export interface Summary {
  readonly rows: number;
  readonly columns: readonly ColumnSummary[];
  /** Whether there are more than `MOST_COLUMNS`, and the rest were left out. */
  readonly hasMoreColumns: boolean;
}

export const MOST_COLUMNS = 100;

export type ValueKind = "number" | "time" | "text" | "other";

export interface ColumnSummary extends Field {
  /** As SQL or JavaScript names it. */
  readonly type: string;
  /** That of most of its values. */
  readonly kind: ValueKind;
  readonly nulls: number;
  /** How many values are of its kind, not counting NaN, the infinities and invalid dates. */
  readonly ordinary: number;
  readonly isWhole: boolean;
  /** The least and the greatest of the ordinary numbers or times. */
  readonly range: readonly [Datum, Datum] | null;
}

/** What tells a value from the others of its column. Only the survey that gave it knows what it means. */
export type Identity = string | number | bigint | boolean | null;

export interface Datum {
  readonly identity: Identity;
  /** Null for a null. */
  readonly text: string | null;
  /** A finite number, or a time in milliseconds since 1970. */
  readonly number: number | null;
}

/** With `bins`, its values are counted in those too. They are grouped by then, so that costs no second pass. */
export type RankedColumn = ColumnSummary & { readonly bins?: Bins };

export interface Ranking {
  /** Null counts as a value. */
  readonly distinct: number;
  readonly top: readonly (Datum & { readonly rows: number })[];
  readonly rowsByBin: ReadonlyMap<number, number>;
  /** The least and the greatest of a column of text. Spark finds them far sooner among the groups than the rows. */
  readonly textRange: readonly [string, string] | null;
}

/** Bin `i` runs from `i * width / divisor` up to the next. Dividing keeps an edge such as 0.3 exact. */
export interface Bins {
  readonly width: number;
  readonly divisor: number;
  /** The edges count calendar months since 1970. */
  readonly inMonths?: boolean;
}

/** Gives each row a number, its key. A row that has none on some axis is left out. */
export type Axis = { readonly column: ColumnSummary } & (
  | { readonly by: "number" }
  | { readonly by: "bin"; readonly bins: Bins }
  /** The key is the value's place in `among`. With `withRest`, all other values share the place after the last. */
  | { readonly by: "category"; readonly among: readonly Identity[]; readonly withRest: boolean }
);

export type Aggregate = "count" | "sum" | "mean" | "min" | "max";

export interface Measure {
  readonly column: ColumnSummary;
  readonly aggregate: Exclude<Aggregate, "count">;
}

export interface Totals {
  rows: number;
  /** How many of the rows have a finite measure. The other three are of those. */
  measured: number;
  sum: number;
  min: number;
  max: number;
}

export interface Cell extends Totals {
  readonly keys: readonly number[];
}

/** Null where no row had a measure. */
export function aggregateOf(totals: Totals, aggregate: Aggregate = "count"): number | null {
  if (aggregate === "count") return totals.rows;
  if (totals.measured === 0) return null;
  return aggregate === "mean" ? totals.sum / totals.measured : totals[aggregate];
}

/** Finds the nearest edge and compares with it, since dividing alone would put 0.3 below the edge 0.3. */
export function binOf(number: number, { width, divisor, inMonths }: Bins): number {
  const position = inMonths ? monthsSince1970(new Date(number)) : number;
  const nearest = Math.floor((position * divisor) / width + 0.5);
  return position < (nearest * width) / divisor ? nearest - 1 : nearest;
}

export function startOfBin(bin: number, { width, divisor, inMonths }: Bins): number {
  return inMonths ? Date.UTC(1970, bin * width) : (bin * width) / divisor;
}

function monthsSince1970(date: Date): number {
  return (date.getUTCFullYear() - 1970) * 12 + date.getUTCMonth();
}

/** In UTC, without a time of day or a fraction of a second that is zero. */
export function timeText(milliseconds: number): string {
  return new Date(milliseconds)
    .toISOString()
    .replace(/(T00:00:00)?\.000Z$|Z$/, "")
    .replace("T", " ");
}

/** Such as "number", "array" or "Date". */
export function typeOfValue(value: unknown): string {
  if (value === null) return "null";
  if (typeof value !== "object") return typeof value;
  if (Array.isArray(value)) return "array";
  const name = Object.getPrototypeOf(value)?.constructor?.name;
  return !name || name === "Object" ? "object" : name;
}

export const SAMPLE_SEED = 1;
