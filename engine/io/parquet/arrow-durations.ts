// Parquet has no type for durations. Arrow and pandas store one as a plain int64, and keep its unit in the footer,
// in a FlatBuffer that holds the Arrow schema. The numbers below are the places of fields in Arrow's Schema.fbs.

export type TimeUnit = "SECONDS" | "MILLIS" | "MICROS" | "NANOS";

const UNITS: readonly TimeUnit[] = ["SECONDS", "MILLIS", "MICROS", "NANOS"];
const MESSAGE_HEADER = 2;
const SCHEMA_FIELDS = 1;
const FIELD_TYPE_TAG = 2;
const FIELD_TYPE = 3;
const FIELD_CHILDREN = 5;
const DURATION_TAG = 18;
const DURATION_UNIT = 0;

class FlatTable {
  private constructor(
    private readonly bytes: Buffer,
    private readonly start: number,
  ) {}

  /** The table that the offset at `position` points to. */
  static at(bytes: Buffer, position: number): FlatTable {
    return new FlatTable(bytes, position + bytes.readUInt32LE(position));
  }

  integer(field: number, width: 1 | 2): number | undefined {
    const position = this.positionOf(field);
    return position === null ? undefined : this.bytes.readUIntLE(position, width);
  }

  table(field: number): FlatTable | undefined {
    const position = this.positionOf(field);
    return position === null ? undefined : FlatTable.at(this.bytes, position);
  }

  tables(field: number): FlatTable[] {
    const position = this.positionOf(field);
    if (position === null) return [];
    const vector = position + this.bytes.readUInt32LE(position);
    const length = this.bytes.readUInt32LE(vector);
    return Array.from({ length }, (_, index) => FlatTable.at(this.bytes, vector + 4 + 4 * index));
  }

  /** Null for a field that has its default value. */
  private positionOf(field: number): number | null {
    const directory = this.start - this.bytes.readInt32LE(this.start);
    const entry = 4 + 2 * field;
    const offset = entry < this.bytes.readUInt16LE(directory) ? this.bytes.readUInt16LE(directory + entry) : 0;
    return offset === 0 ? null : this.start + offset;
  }
}

function leafUnits(field: FlatTable): (TimeUnit | null)[] {
  const children = field.tables(FIELD_CHILDREN);
  if (children.length > 0) return children.flatMap(leafUnits);
  if (field.integer(FIELD_TYPE_TAG, 1) !== DURATION_TAG) return [null];
  const unit = field.table(FIELD_TYPE)?.integer(DURATION_UNIT, 2);
  return [unit === undefined ? "MILLIS" : UNITS[unit]];
}

/** For each leaf column in order, its unit if it is a duration. `encoded` is the value of the key "ARROW:schema". */
export function durationUnits(encoded: string): (TimeUnit | null)[] {
  const bytes = Buffer.from(encoded, "base64");
  // The message follows its length, and since Arrow 0.15 a marker of four 0xFF bytes comes before that.
  const message = FlatTable.at(bytes, bytes.readInt32LE(0) === -1 ? 8 : 4);
  return message.table(MESSAGE_HEADER)?.tables(SCHEMA_FIELDS).flatMap(leafUnits) ?? [];
}
