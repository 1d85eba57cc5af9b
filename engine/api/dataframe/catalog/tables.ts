// Creating tables and adding rows to them. Each function checks what it can at once, and does the rest as a command.

import { alias, type Expression } from "../../../sql/index.js";
import {
  AnalysisException,
  type DataType,
  innerTypes,
  isDatetime,
  isNumeric,
  typeSql,
} from "../../../sql/types/index.js";
import type { Frame } from "../frame.js";
import { arrangeColumns, type SaveMode, saveParquet } from "../io/save.js";
import { literalOf } from "../literals.js";
import { tableNotFound } from "./views.js";
import { definitionText, TABLE_FILE, type TableDefinition } from "./warehouse.js";

export interface TableWrite {
  readonly action: string;
  readonly mode: SaveMode;
  readonly partitionBy: readonly string[];
  readonly compression?: string;
}

export function saveTable(frame: Frame, name: readonly string[], write: TableWrite): void {
  const { warehouse, driver } = frame.session;
  const path = warehouse.pathOf(name);
  const existing = warehouse.find(name);
  if (existing && write.mode === "ignore") return;
  if (existing && write.mode === "append") {
    const asked = write.partitionBy.join(", ");
    if (asked && asked.toLowerCase() !== existing.partitionBy.join(", ").toLowerCase()) {
      throw new Error(`The table is partitioned by [${existing.partitionBy.join(", ")}], and not by [${asked}].`);
    }
    insertRows(
      frame,
      name,
      write.action,
      false,
      frame.plan.output.map((column) => column.name),
      true,
    );
    return;
  }
  if (existing && write.mode === "error") {
    const problem = `The table \`${name.join(".")}\` exists. Overwrite it, append to it, or choose another name.`;
    throw new AnalysisException("TABLE_OR_VIEW_ALREADY_EXISTS", problem);
  }
  const { fields, partitionBy } = arrangeColumns(frame.plan, write.partitionBy);
  const definition = { fields, partitionBy };
  warehouse.change(path, definition, frame.lineage, write.action, async (call) => {
    if (!existing && driver.fileSystem.status(path)) {
      throw new AnalysisException(
        "LOCATION_ALREADY_EXISTS",
        `${path} exists, and is not a table. Move it, or choose another name.`,
      );
    }
    const options = {
      path,
      mode: existing ? "overwrite" : "error",
      partitionBy,
      compression: write.compression,
    } as const;
    await saveParquet(frame, call, options, tableFiles(definition));
  });
}

/** `columns` are the table's names for the frame's columns. Without them, the frame has all in the table's order. */
export function insertRows(
  frame: Frame,
  name: readonly string[],
  action: string,
  overwrite: boolean,
  columns?: readonly string[],
  needsAll = false,
): void {
  const { warehouse } = frame.session;
  const table = warehouse.find(name);
  if (!table) throw tableNotFound(name);
  const { fields, partitionBy, path } = table;
  const given = (columns ?? fields.map((field) => field.name)).map((column) => column.toLowerCase());
  const { output } = frame.plan;
  const expected = needsAll ? fields.length : given.length;
  if (output.length !== expected) {
    const kind = output.length > expected ? "TOO_MANY_DATA_COLUMNS" : "NOT_ENOUGH_DATA_COLUMNS";
    const problem = `The rows have ${output.length} columns, and \`${name.join(".")}\` takes ${expected}.`;
    throw new AnalysisException(`INSERT_COLUMN_ARITY_MISMATCH.${kind}`, problem);
  }
  const stranger = given.find(
    (column, i) => given.indexOf(column) < i || !fields.some((field) => field.name.toLowerCase() === column),
  );
  if (stranger !== undefined) {
    const problem = `\`${stranger}\` is named twice, or is none of the table's columns: ${fields.map((field) => field.name).join(", ")}.`;
    throw new AnalysisException("UNRESOLVED_COLUMN.WITH_SUGGESTION", problem);
  }

  const items = fields.map(({ name: column, type }): Expression => {
    const position = given.indexOf(column.toLowerCase());
    if (position >= 0 && !canStore(output[position].type, type)) {
      const problem = `\`${column}\` is ${typeSql(type)}, and the rows have ${typeSql(output[position].type)}. Cast them.`;
      throw new AnalysisException("INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_SAFELY_CAST", problem);
    }
    return alias({ kind: "cast", child: position < 0 ? literalOf(null) : frame.columns[position], type }, column);
  });
  const rows = frame.derive(action, (input) => ({ kind: "select", input, items }));
  warehouse.change(path, table, rows.lineage, action, (call) =>
    saveParquet(rows, call, { path, partitionBy, mode: overwrite ? "overwrite" : "append" }, tableFiles(table)),
  );
}

function tableFiles(definition: TableDefinition): Record<string, string> {
  return { [TABLE_FILE]: definitionText(definition) };
}

/** Spark's rule for storing a value in a column. Text never becomes a number by itself. */
function canStore(from: DataType, to: DataType): boolean {
  if (from.kind === "void" || (isNumeric(from) && isNumeric(to)) || (isDatetime(from) && isDatetime(to))) return true;
  const [inner, wanted] = [innerTypes(from), innerTypes(to)];
  if (to.kind === "string") return inner.length === 0;
  // A cast takes a struct's fields by position, which would put values under the wrong names.
  const misplaced =
    from.kind === "struct" &&
    to.kind === "struct" &&
    from.fields.some(({ name }, i) => ![-1, i].includes(to.fields.findIndex((field) => field.name === name)));
  return (
    from.kind === to.kind &&
    !misplaced &&
    inner.length === wanted.length &&
    inner.every((type, i) => canStore(type, wanted[i]))
  );
}
