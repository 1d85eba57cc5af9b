/** The text of sort keys and windows, which is the same in both dialects and in the names of columns. */
import type { Frame, FrameBound, SortKey } from "../tree/index.js";

export function orderText(keys: readonly SortKey<string>[]): string {
  const keyText = ({ expression, descending, nullsFirst }: SortKey<string>): string =>
    `${expression} ${descending ? "DESC" : "ASC"} NULLS ${nullsFirst ? "FIRST" : "LAST"}`;
  return keys.map(keyText).join(", ");
}

export function frameText<Offset>({ unit, start, end }: Frame<Offset>, offsetText: (offset: Offset) => string): string {
  const boundText = (bound: FrameBound<Offset>): string => {
    if (bound.side === "current row") return "CURRENT ROW";
    return `${bound.offset === "unbounded" ? "UNBOUNDED" : offsetText(bound.offset)} ${bound.side.toUpperCase()}`;
  };
  return `${unit.toUpperCase()} BETWEEN ${boundText(start)} AND ${boundText(end)}`;
}

/** What follows OVER. */
export function windowText(partitionBy: readonly string[], orderBy: readonly SortKey<string>[], frame = ""): string {
  const partition = partitionBy.length === 0 ? "" : `PARTITION BY ${partitionBy.join(", ")}`;
  const order = orderBy.length === 0 ? "" : `ORDER BY ${orderText(orderBy)}`;
  return `(${[partition, order, frame].filter((part) => part !== "").join(" ")})`;
}
