// The first job of a table's save: turns the records of a partition into rows, and notes what it finds in them.

import { nulls } from "../../values/value-list.js";
import { cellStager, isGuarded } from "../csv/writer.js";
import { columnNamesOf, columnValuesOf, valuesIfNamed } from "../fields.js";
import { jsonStructOf, toJson } from "../json/stringify.js";
import { absorb, childOf, columnAbsorber, newShape, type ParquetType } from "../parquet/shape.js";
import { kindOf, type ValueKind } from "../partitions/columns.js";
import { type Findings, partitionNames, type TableFormat } from "./table.js";

type Convert = (value: unknown) => unknown;

interface Column {
  /** Where its values go in a row. */
  readonly place: number;
  readonly convert: Convert;
}

/** What is to be done with the records that have these fields, in this order. */
interface Layout {
  readonly names: readonly string[];
  /** The column of each field, or null if the files do not hold it. */
  readonly columns: readonly (Column | null)[];
  /** Which field gives each partitionBy value, or -1. */
  readonly folderFields: readonly number[];
  /** Whether each field's place in the row is its place in the record. */
  readonly isInPlace: boolean;
  /** A row with nothing in it. */
  readonly blank: readonly unknown[];
}

function areEqual(a: readonly string[], b: readonly string[]): boolean {
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

/**
 * A row is an array: the values of the partitionBy fields, and then those of the columns in the order of
 * `findings.row`, up to the last that was known by then. JSON Lines has one column, which is the line.
 */
export class Stager {
  readonly findings: Findings = { records: 0, row: newShape("struct"), partitionKinds: new Map(), guarded: false };
  readonly #partitionBy: string[];
  readonly #columns = new Map<string, Column>();
  #layout: Layout | undefined;

  constructor(private readonly format: TableFormat) {
    this.#partitionBy = partitionNames(format);
  }

  stage(given: unknown): unknown[] {
    const { format, findings } = this;
    findings.records++;
    if (format.kind === "jsonLines" && this.#partitionBy.length === 0) {
      const line = toJson(given);
      findings.hasArray ||= line.startsWith("[");
      return [line];
    }
    const record = format.kind === "jsonLines" ? jsonStructOf(given) : given;
    const values = (this.#layout && valuesIfNamed(record, this.#layout.names)) ?? this.#meet(record);
    const { names, columns, folderFields, isInPlace, blank } = this.#layout as Layout;

    const row = isInPlace ? values : blank.slice();
    for (let i = 0; i < folderFields.length; i++)
      row[i] = this.#folderValue(this.#partitionBy[i], folderFields[i], values);
    for (let i = 0; i < columns.length; i++) {
      const column = columns[i];
      if (column) row[column.place] = column.convert(values[i]);
    }
    if (format.kind !== "jsonLines") return row;
    const inFile = names.flatMap((name, i) => (folderFields.includes(i) ? [] : [[name, values[i]]]));
    return [...row, toJson(Object.fromEntries(inFile))];
  }

  /** Makes the record's layout the present one, and gives its values. */
  #meet(record: unknown): unknown[] {
    const { format } = this;
    const values = columnValuesOf(record);
    const names = columnNamesOf(record, values.length, format.kind === "csv" ? format.options?.columns : undefined);
    if (!this.#layout || !areEqual(names, this.#layout.names)) this.#layout = this.#layoutOf(names);
    return values;
  }

  #layoutOf(names: readonly string[]): Layout {
    const columns = names.map((name) => this.#columnFor(name));
    const folderFields = this.#partitionBy.map((name) => names.indexOf(name));
    const isInPlace = folderFields.length === 0 && columns.every((column, i) => column?.place === i);
    return { names, columns, folderFields, isInPlace, blank: nulls(folderFields.length + this.#columns.size) };
  }

  #columnFor(name: string): Column | null {
    const known = this.#columns.get(name);
    if (known) return known;
    const { format, findings } = this;
    if (format.kind === "jsonLines" || this.#partitionBy.includes(name)) return null;
    if (format.kind === "csv" && format.options?.columns?.includes(name) === false) return null;
    const shape = childOf(findings.row, name);
    const convert =
      format.kind === "csv" ? this.#cellStager(format) : columnAbsorber(shape, name, this.#statedType(name));
    const column = { place: this.#partitionBy.length + this.#columns.size, convert };
    this.#columns.set(name, column);
    return column;
  }

  #cellStager({ options = {} }: Extract<TableFormat, { kind: "csv" }>): Convert {
    const cellOf = cellStager(options);
    return (value) => {
      const cell = cellOf(value);
      if (typeof cell === "string") this.findings.guarded ||= isGuarded(cell);
      return cell;
    };
  }

  #statedType(name: string): ParquetType | undefined {
    const types = (this.format.kind === "parquet" && this.format.options?.types) || {};
    return Object.hasOwn(types, name) ? types[name] : undefined;
  }

  /** The value that names a folder, which is that of the field at `at`. */
  #folderValue(column: string, at: number, values: readonly unknown[]): unknown {
    const given = at < 0 ? null : (values[at] ?? null);
    const stated = this.#statedType(column);
    const value = stated ? absorb(newShape(), given, column, stated) : given;
    const { partitionKinds } = this.findings;
    if (!partitionKinds.has(column)) partitionKinds.set(column, new Set<ValueKind>());
    partitionKinds.get(column)?.add(at < 0 ? "absent" : kindOf(column, value));
    return value;
  }
}
