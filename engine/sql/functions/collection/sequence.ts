/** `sequence`, of integers, dates or timestamps. */
import {
  arrayType,
  commonType,
  type DataType,
  duckType,
  isDatetime,
  isIntegral,
  MICROS_PER,
  raise,
  shiftTimestamp,
  toDuckInterval,
  unsupported,
} from "../../types/index.js";
import { type Call, type DuckCall, type FunctionDefinition, scalar } from "../definition.js";
import { asInt, cases, filterList, mapList, unlessNull, using } from "../text/pieces.js";

/** The most elements that a Java array holds. */
const LONGEST = 2 ** 31 - 16;
const SHORTEST_MONTH = 28n * MICROS_PER.day;

function coerce({ types }: Call): DataType[] | undefined {
  const numbers = commonType(types);
  if (numbers !== undefined && isIntegral(numbers)) {
    return types.map(() => numbers);
  }
  const [start, stop, ...step] = types;
  const time = commonType([start, stop]);
  const fits = time !== undefined && isDatetime(time) && step.every(({ kind }) => kind.endsWith("interval"));
  return fits && start.kind !== "string" && stop.kind !== "string" ? [time, time, ...step] : undefined;
}

/** `start` moved by `count` steps. Months and whole days pass on the session's clocks. */
function advance(
  start: string,
  step: string,
  count: string,
  { types: [type, , stepType], timeZone }: DuckCall,
): string {
  const inMonths = stepType?.kind === "year_month_interval";
  const calendar = inMonths
    ? toDuckInterval(asInt(`${step} * ${count}`), stepType)
    : `to_days(${asInt(`${step} // ${MICROS_PER.day} * ${count}`)})`;
  const micros = inMonths ? "0" : `${step} % ${MICROS_PER.day} * ${count}`;
  if (type.kind === "timestamp")
    return `make_timestamptz(epoch_us(${shiftTimestamp(start, calendar, timeZone)}) + ${micros})`;
  return `CAST(${start} + ${calendar} + to_microseconds(${micros}) AS ${duckType(type)})`;
}

/** Each element is counted from the start, so that a month's end that was cut short comes back. */
function times(start: string, stop: string, step: string, call: DuckCall): string {
  const [type, , stepType] = call.types;
  if (stepType?.kind === "interval") throw unsupported("`sequence` with a step from make_interval");
  if (type.kind === "date" && stepType?.kind === "day_time_interval" && stepType.end !== "day") {
    throw unsupported("`sequence` of dates with a step that has hours, minutes or seconds");
  }
  const length = stepType?.kind === "year_month_interval" ? `(${step} * ${SHORTEST_MONTH})` : step;
  const most = `coalesce((epoch_us(${stop}) - epoch_us(${start})) // nullif(${length}, 0) + 1, 0)`;
  const candidates = mapList(`generate_series(0, ${most})`, (count) => advance(start, step, count, call));
  return filterList(candidates, (time) => `CASE WHEN ${step} > 0 THEN ${time} <= ${stop} ELSE ${time} >= ${stop} END`);
}

function integers(start: string, stop: string, step: string, { type }: DuckCall): string {
  const count = `(CAST(${stop} AS HUGEINT) - ${start}) // nullif(${step}, 0)`;
  const tooLong = raise("COLLECTION_SIZE_LIMIT_EXCEEDED", `An array cannot have more than ${LONGEST} elements.`);
  const last = cases([[`${count} >= ${LONGEST}`, tooLong]], stop);
  return `CAST(generate_series(${start}, ${last}, coalesce(nullif(${step}, 0), 1)) AS ${duckType(type)})`;
}

function sequence(args: string[], call: DuckCall): string {
  const [start, stop] = args;
  const ofIntegers = isIntegral(call.types[0]);
  const unit = ofIntegers ? 1n : MICROS_PER.day;
  return using(args[2] ?? `CASE WHEN ${start} <= ${stop} THEN ${unit} ELSE -${unit} END`, (step) => {
    const arrives = `${start} = ${stop} OR ${step} > 0 AND ${start} < ${stop} OR ${step} < 0 AND ${start} > ${stop}`;
    const astray = raise("ILLEGAL_SEQUENCE_BOUNDARIES", "The step does not lead from {} to {}.", start, stop);
    return unlessNull(args, cases([[arrives, (ofIntegers ? integers : times)(start, stop, step, call)]], astray));
  });
}

export const SEQUENCE: FunctionDefinition = scalar(
  "sequence",
  "The integers, dates or timestamps from one to another by a step, which is 1 or a day by default. " +
    "Refuses a step from `make_interval`, and for dates a step with hours.",
  { "any, any, any? -> ?": { coerce, type: ({ types }) => arrayType(types[0]), duck: sequence } },
);
