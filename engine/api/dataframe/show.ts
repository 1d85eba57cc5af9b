// The table that `show` prints, laid out as Spark does.

import type { ActionCall } from "../../lineage/context.js";
import { type DataType, type Value, valueText } from "../../sql/types/index.js";
import { exactRowsOfPlan, limited } from "./actions.js";
import type { Frame } from "./frame.js";

const NARROWEST_COLUMN = 3;
const ESCAPES: Readonly<Record<string, string>> = { 7: "a", 8: "b", 9: "t", 10: "n", 11: "v", 12: "f", 13: "r" };
/** The characters that take two cells in a terminal. */
const FULL_WIDTH =
  /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe10-\ufe19\ufe30-\ufe6f\uff00-\uff60\uffe0-\uffe6]/g;

export interface FirstRows {
  /** The text of each value, as Spark shows it. Null stands for NULL. */
  readonly cells: (string | null)[][];
  readonly hasMore: boolean;
}

export async function firstRows(frame: Frame, call: ActionCall, count: number): Promise<FirstRows> {
  const plan = frame.planOf((input) => limited(input, count + 1));
  const rows = await exactRowsOfPlan(frame, plan, call);
  const { timeZone } = frame.session.conf;
  const cells = rows
    .slice(0, count)
    .map((row) => row.map((value, i) => (value === null ? null : cellText(value, plan.output[i].type, timeZone))));
  return { cells, hasMore: rows.length > count };
}

/** It differs from a cast to string in NULL and in bytes, at any depth. */
function cellText(value: Value, type: DataType, zone: string): string {
  if (value === null) return "NULL";
  const items = value as readonly Value[];
  switch (type.kind) {
    case "binary":
      return `[${Array.from(value as Uint8Array, (byte) => byte.toString(16).toUpperCase().padStart(2, "0")).join(" ")}]`;
    case "array":
      return `[${items.map((item) => cellText(item, type.element, zone)).join(", ")}]`;
    case "struct":
      return `{${items.map((item, i) => cellText(item, type.fields[i].type, zone)).join(", ")}}`;
    case "map": {
      const entry = ([key, item]: Value[]): string =>
        `${cellText(key, type.key, zone)} -> ${cellText(item, type.value, zone)}`;
      return `{${(items as Value[][]).map(entry).join(", ")}}`;
    }
    default:
      return valueText(value, type, zone);
  }
}

/** `truncate` is the most characters in a cell, or 0 for no limit. */
export async function showString(frame: Frame, count: number, truncate: number, vertical: boolean): Promise<string> {
  if (Number.isNaN(Number(count)) || Number.isNaN(truncate)) {
    throw new TypeError("show takes its arguments in order and not by name, as in show(5, false).");
  }
  const { cells, hasMore } = await firstRows(frame, await frame.begin("show"), Math.max(0, count));
  const names = frame.plan.output.map(({ name }) => escaped(name));
  const rows = cells.map((row) => row.map((cell) => shortened(escaped(cell ?? "NULL"), truncate)));
  const lines = vertical ? records(names, rows) : table(names, rows, truncate > 0);
  if (vertical && rows.length === 0) lines.push("(0 rows)");
  else lines.push(hasMore ? `only showing top ${count} ${count === 1 ? "row" : "rows"}` : "");
  return lines.join("\n");
}

function escaped(text: string): string {
  return text.replace(/\p{Cc}/gu, (control) => {
    const letter = ESCAPES[control.charCodeAt(0)];
    return letter ? `\\${letter}` : control;
  });
}

function shortened(text: string, most: number): string {
  if (most <= 0 || text.length <= most) return text;
  return most < 4 ? text.slice(0, most) : `${text.slice(0, most - 3)}...`;
}

function widthOf(text: string): number {
  return text.length + (text.match(FULL_WIDTH)?.length ?? 0);
}

function widest(texts: readonly string[]): number {
  return texts.reduce((width, text) => Math.max(width, widthOf(text)), NARROWEST_COLUMN);
}

function padded(text: string, width: number, alignRight = false): string {
  const spaces = " ".repeat(width - widthOf(text));
  return alignRight ? spaces + text : text + spaces;
}

function table(names: string[], rows: string[][], alignRight: boolean): string[] {
  const widths = names.map((name, i) => widest([name, ...rows.map((row) => row[i])]));
  const rule = `+${widths.map((width) => "-".repeat(width)).join("+")}+`;
  const line = (row: string[]): string => `|${row.map((cell, i) => padded(cell, widths[i], alignRight)).join("|")}|`;
  return [rule, line(names), rule, ...rows.map(line), rule];
}

function records(names: string[], rows: string[][]): string[] {
  const [nameWidth, cellWidth] = [widest(names), widest(rows.flat())];
  return rows.flatMap((row, index) => [
    `-RECORD ${index}`.padEnd(nameWidth + cellWidth + 5, "-"),
    ...row.map((cell, i) => ` ${padded(names[i], nameWidth)} | ${padded(cell, cellWidth)} `),
  ]);
}
