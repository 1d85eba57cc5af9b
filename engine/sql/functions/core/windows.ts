/** The functions that need OVER. Any aggregate can have it too. */
import { AnalysisException, canCastImplicitly } from "../../types/index.js";
import {
  type Call,
  type FunctionDefinition,
  type FunctionOptions,
  type Overloads,
  windowFunction,
} from "../definition.js";

const UPPER_CASE: FunctionOptions = { columnName: (_, { name }) => `${name.toUpperCase()}()` };

function position(name: string): Overloads {
  return { "-> int": (_, call) => `CAST(${call.aggregate(name, [])} AS INTEGER)` };
}

function requirePositive({ name, constants }: Call, index: number): void {
  if (Number(constants[index]) > 0) return;
  throw new AnalysisException("DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE", `\`${name}\` needs a positive number.`);
}

function offset(name: "lag" | "lead"): Overloads {
  return {
    "any, const int = 1, any = null -> $0": {
      coerce: ({ types: [value, rows, fallback] }) =>
        canCastImplicitly(fallback, value) ? [value, rows, value] : undefined,
      duck(args, call) {
        if (call.constants[1] === null)
          throw new AnalysisException("DATATYPE_MISMATCH.UNEXPECTED_NULL", "The offset is NULL.");
        return call.aggregate(name, args, { ignoreNulls: call.ignoreNulls });
      },
    },
  };
}

export const WINDOW_FUNCTIONS: readonly FunctionDefinition[] = [
  windowFunction("row_number", "The row's position in its partition, from 1.", position("row_number")),
  windowFunction("rank", "The row's rank, with gaps after ties.", position("rank"), UPPER_CASE),
  windowFunction("dense_rank", "The row's rank, without gaps.", position("dense_rank"), UPPER_CASE),
  windowFunction("percent_rank", "The row's rank, from 0 to 1.", { "-> double": "percent_rank" }, UPPER_CASE),
  windowFunction("cume_dist", "The fraction of rows that do not come after this one.", { "-> double": "cume_dist" }),
  windowFunction("ntile", "Which of some equal groups the row is in, from 1.", {
    "const exact int = 1 -> int"(args, call) {
      requirePositive(call, 0);
      return `CAST(${call.aggregate("ntile", args)} AS INTEGER)`;
    },
  }),
  windowFunction("lag", "The value some rows earlier, or a default.", offset("lag"), { allows: ["ignoreNulls"] }),
  windowFunction("lead", "The value some rows later, or a default.", offset("lead"), { allows: ["ignoreNulls"] }),
  windowFunction(
    "nth_value",
    "The value in the frame's nth row, from 1.",
    {
      "any, const int -> $0"(args, call) {
        requirePositive(call, 1);
        return call.aggregate("nth_value", args, { ignoreNulls: call.ignoreNulls });
      },
    },
    {
      allows: ["ignoreNulls"],
      columnName: (args, { ignoreNulls }) => `nth_value(${args.join(", ")})${ignoreNulls ? " ignore nulls" : ""}`,
    },
  ),
];
