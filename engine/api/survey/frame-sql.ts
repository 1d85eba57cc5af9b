// The SQL expressions of a survey. A column is known by a name of our own, so the user's names never enter the text.

import { type DataType, isNumeric, sparkString, type Value } from "../../sql/types/index.js";
import { type Axis, type Bins, type Datum, ISO_TIME, type ValueKind } from "./survey.js";

const DAY_MS = 86_400_000;

export class SqlColumn {
  constructor(
    readonly sql: string,
    readonly type: DataType,
  ) {}

  get kind(): ValueKind {
    if (isNumeric(this.type)) return "number";
    if (["date", "timestamp", "timestamp_ntz"].includes(this.type.kind)) return "time";
    return this.type.kind === "string" ? "text" : "other";
  }

  get isContinuous(): boolean {
    return this.kind === "number" || this.kind === "time";
  }

  get isFloating(): boolean {
    return this.type.kind === "double" || this.type.kind === "float";
  }

  get mayHaveFraction(): boolean {
    return this.isFloating || (this.type.kind === "decimal" && this.type.scale > 0);
  }

  /** The same kind of value, from another expression. */
  as(sql: string): SqlColumn {
    return new SqlColumn(sql, this.type);
  }

  /** NULL in place of NaN and the infinities. To Spark, NaN is greater than any number. */
  get ordinary(): SqlColumn {
    return this.isFloating ? this.as(`if(abs(${this.sql}) < double('Infinity'), ${this.sql}, NULL)`) : this;
  }

  /** What to group by. Not every type can be, but its text can. */
  get groupable(): SqlColumn {
    return this.kind === "other" ? new SqlColumn(this.text, { kind: "string" }) : this;
  }

  get readAsTime(): SqlColumn {
    const time = `if(${this.sql} RLIKE ${sparkString(ISO_TIME.source)}, try_cast(${this.sql} AS TIMESTAMP_NTZ), NULL)`;
    return new SqlColumn(time, { kind: "timestamp_ntz" });
  }

  get text(): string {
    if (this.type.kind === "binary") return `hex(${this.sql})`;
    // Adding 0 turns -0.0, which is in the group of 0.0, into that.
    return `string(${this.isFloating ? `${this.sql} + ${this.type.kind}(0)` : this.sql})`;
  }

  /** A finite double, or NULL. A time without a zone is taken to be in UTC. */
  get number(): string {
    switch (this.type.kind) {
      case "date":
        return `double(unix_date(${this.sql})) * ${DAY_MS}`;
      case "timestamp":
        return `double(unix_millis(${this.sql}))`;
      case "timestamp_ntz":
        return `double(timestampdiff(MILLISECOND, TIMESTAMP_NTZ '1970-01-01 00:00:00', ${this.sql}))`;
      default:
        return this.kind === "number" ? `double(${this.ordinary.sql})` : "double(NULL)";
    }
  }
}

/** What `keyFrom` needs of a row. It is worked out in a step of its own, since `keyFrom` uses it several times. */
export function inputOfAxis(axis: Axis, column: SqlColumn): string {
  if (axis.by === "category") return column.text;
  return axis.by === "number" ? column.number : positionOf(column, axis.bins);
}

/** A value in the unit of the bins' edges. */
export function positionOf(column: SqlColumn, { inMonths }: Bins): string {
  if (!inMonths) return column.number;
  // The date of a timestamp would be that in the session's time zone.
  const dayInUtc = `date_from_unix_date(int(floor(${column.number} / ${DAY_MS})))`;
  const day = column.type.kind === "timestamp" ? dayInUtc : `date(${column.sql})`;
  return `double((year(${day}) - 1970) * 12 + month(${day}) - 1)`;
}

export function keyFrom(input: string, axis: Axis): string {
  if (axis.by === "number") return input;
  if (axis.by === "bin") return binFrom(input, axis.bins);
  const cases = axis.among.map((text, place) => {
    const test = text === null ? `${input} IS NULL` : `${input} = ${sparkString(String(text))}`;
    return `WHEN ${test} THEN ${place}D`;
  });
  const rest = axis.withRest ? `${axis.among.length}D` : "double(NULL)";
  return cases.length === 0 ? rest : `CASE ${cases.join(" ")} ELSE ${rest} END`;
}

/** The same arithmetic as `binOf`. */
export function binFrom(position: string, { width, divisor }: Bins): string {
  const nearest = `double(floor(${position} * ${divisor}D / ${width}D + 0.5D))`;
  return `${nearest} - if(${position} < ${nearest} * ${width}D / ${divisor}D, 1D, 0D)`;
}

export function datumOf(text: Value, number: Value): Datum {
  return { identity: text as string | null, text: text as string | null, number: number as number | null };
}
