// What a notebook shows and knows of a DataFrame. It is loaded when a cell first has one.

import { propertyNames } from "../../backends/rows/decode.js";
import { type DataType, isNumeric, type StructField, typeName } from "../../sql/types/index.js";
import type { DataFrame } from "./dataframe.js";
import { type FirstRows, firstRows } from "./show.js";

export { functionNames } from "./function-calls.js";

export interface Preview extends FirstRows {
  readonly columns: readonly { readonly name: string; readonly type: string; readonly isNumeric: boolean }[];
}

/** Its first rows. The result of a command has no columns, and costs no query. */
export async function previewOf(df: DataFrame, rows: number): Promise<Preview> {
  const { frame } = df;
  // No line of the user's asks for these rows, so the job is said to be where the DataFrame was made.
  const call = { ...(await frame.begin("show")), site: frame.lineage.site };
  const isCommand = !frame.isPending && frame.plan.output.length === 0;
  const first = isCommand ? { cells: [], hasMore: false } : await firstRows(frame, call, rows);
  const columns = frame.plan.output.map(({ name, type }) => ({
    name,
    type: typeName(type),
    isNumeric: isNumeric(type),
  }));
  return { ...first, columns };
}

/** The names of its columns and the TypeScript type of its rows, or null if its query could not be analysed. */
export function shapeOf({ frame }: DataFrame): { columns: string[]; rowType: string } | null {
  try {
    const { output } = frame.plan;
    return { columns: output.map(({ name }) => name), rowType: objectType(output) };
  } catch {
    return null;
  }
}

function objectType(fields: readonly StructField[]): string {
  const members = propertyNames(fields).map((name, i) => `${JSON.stringify(name)}: ${valueType(fields[i].type)}`);
  return `{ ${members.join("; ")} }`;
}

/** Any column may hold NULL. Saying so would refuse `row.delay > 60`, so the types leave it out. */
function valueType(type: DataType): string {
  switch (type.kind) {
    case "void":
      return "any";
    case "boolean":
    case "string":
      return type.kind;
    case "binary":
      return "Uint8Array";
    case "date":
    case "timestamp":
    case "timestamp_ntz":
      return "Date";
    case "interval":
      return "{ months: number; days: number; micros: number }";
    case "array":
      return `${valueType(type.element)}[]`;
    case "map":
      return `Map<${valueType(type.key)}, ${valueType(type.value)}>`;
    case "struct":
      return objectType(type.fields);
    default:
      return "number";
  }
}
