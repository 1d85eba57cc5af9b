import { type DataType, duckNull, fromDuckDbError, SqlError, typeName } from "#engine/sql/types/index.js";
import { catalogOf, connect, planOf, textOf } from "../translate.js";
import type { Answer, Cell, Question } from "./answer.js";

function planFor({ sql, timeZone }: Question) {
  return planOf(sql, catalogOf({}, timeZone));
}

/** The text that Kindling would send to a cluster. */
export function sparkText(question: Question) {
  return textOf(planFor(question), "spark");
}

function encode(value, type: DataType): Cell {
  if (value === null) return null;
  switch (type.kind) {
    case "array":
      return value.items.map((item) => encode(item, type.element));
    case "map":
      return value.entries.map((entry) => [encode(entry.key, type.key), encode(entry.value, type.value)]);
    case "struct":
      return type.fields.map((field) => encode(value.entries[field.name], field.type));
    case "binary":
      return Buffer.from(value.bytes).toString("hex");
    case "interval":
      return `${value.months} ${value.days} ${value.micros}`;
    default:
      return Object.is(value, -0) ? "-0.0" : String(value.micros ?? value.days ?? value.value ?? value);
  }
}

/** Answers with Kindling's translation, on a DuckDB in this process. A failure that is not Spark's is BROKEN. */
export async function startKindling() {
  const connection = await connect({ threads: "1" });

  async function run(sql: string, types: DataType[]) {
    const result = await connection.runAndReadAll(sql);
    const promised = await connection.run(`SELECT ${types.map(duckNull).join(", ")}`);
    const [actual, expected] = [result, promised].map((each) => each.columnTypes().join(", "));
    if (actual !== expected) throw new Error(`DuckDB's types are ${actual}, and not ${expected}`);
    return result.getRows().map((row) => row.map((value, index) => encode(value, types[index])));
  }

  return {
    async ask(question: Question): Promise<Answer> {
      const answer: Answer = {};
      try {
        const plan = planFor(question);
        const sql = textOf(plan);
        answer.columns = plan.output.map(({ name, type }) => [name, typeName(type)]);
        answer.rows = await run(
          sql,
          plan.output.map(({ type }) => type),
        );
      } catch (error) {
        const known = error instanceof SqlError ? error : fromDuckDbError(error.message);
        answer.error = known?.errorClass ?? "BROKEN";
        answer.message = known?.detail ?? error.message.split("\n")[0];
      }
      return answer;
    },
    stop: () => connection.closeSync(),
  };
}
