/** Resolves a call with OVER, and checks its window by Spark's rules. */
import { frameText } from "../print/clauses.js";
import {
  constantOf,
  type Expression,
  type Frame,
  type FrameBound,
  type SortKey,
  type Typed,
  type WindowCall,
  type WindowSpec,
} from "../tree/index.js";
import {
  AnalysisException,
  type DataType,
  INT,
  isAnsiInterval,
  isNumeric,
  isOrderable,
  type Literal,
  literalName,
  sameType,
  typeSql,
  unsupported,
} from "../types/index.js";
import { resolve, resolveBuiltIn, resolveSortKey } from "./expressions.js";
import { impliedFrame } from "./names.js";
import { quoted, type Scope, sameName } from "./scope.js";
import { coerce } from "./typed.js";

export function resolveWindowCall({ call, window }: WindowCall, scope: Scope): Typed {
  const notWindowed = (): AnalysisException =>
    new AnalysisException("UNSUPPORTED_EXPR_FOR_WINDOW", "Only an aggregate or a window function takes OVER.");
  if (call.kind !== "call") throw notWindowed();
  const typed = resolveBuiltIn(call, scope);
  const { kind, names, wholePartition } = typed.resolved.definition;
  if (kind !== "aggregate" && kind !== "window") throw notWindowed();
  if (call.distinct) {
    throw new AnalysisException("DISTINCT_WINDOW_FUNCTION_UNSUPPORTED", "DISTINCT cannot be used over a window.");
  }
  if (call.filter) throw unsupported("FILTER over a window", "Put a CASE in the argument.");

  const spec = findWindow(window, scope);
  const partitionBy = spec.partitionBy.map((key) => resolve(key, scope));
  const orderBy = spec.orderBy.map((key) => resolveSortKey(key, scope));
  if (!partitionBy.every(({ type }) => isOrderable(type))) throw unsupported("PARTITION BY a map or an interval");

  const over = { partitionBy, orderBy, frame: spec.frame && resolveFrame(spec.frame, orderBy, scope) };
  const isBounded =
    over.frame && (Number.isFinite(positionOf(over.frame.start)) || Number.isFinite(positionOf(over.frame.end)));
  if (wholePartition && (orderBy.length > 0 || isBounded)) {
    const detail = `\`${call.name}\` takes a window without ORDER BY and without a frame.`;
    throw new AnalysisException("INVALID_WINDOW_SPEC_FOR_AGGREGATION_FUNC", detail);
  }
  if (kind === "aggregate") return { ...typed, over };

  if (orderBy.length === 0) {
    throw new AnalysisException("WINDOW_FUNCTION_FRAME_NOT_ORDERED", `\`${call.name}\` needs a window with ORDER BY.`);
  }
  if (over.frame === undefined || names[0] === "nth_value") return { ...typed, over };
  const text = (frame: Frame<Literal>): string =>
    frameText(frame, (offset) => literalName(offset, scope.context.catalog));
  if (text(over.frame) !== text(impliedFrame(typed, over))) {
    throw new AnalysisException(
      "WINDOW_FUNCTION_AND_FRAME_MISMATCH",
      `\`${call.name}\` takes a window without a frame.`,
    );
  }
  return { ...typed, over: { partitionBy, orderBy } };
}

function findWindow(window: WindowSpec | string, { windows = [] }: Scope): WindowSpec {
  let found = window;
  // A definition may name another. There are no more steps than definitions, unless they form a circle.
  for (let step = 0; typeof found === "string"; step++) {
    const name = found;
    const definitions = windows.filter(([defined]) => sameName(defined, name));
    if (definitions.length > 1) {
      const detail = `The window ${quoted(name)} is defined twice.`;
      throw new AnalysisException("INVALID_SQL_SYNTAX.REPETITIVE_WINDOW_DEFINITION", detail);
    }
    if (definitions.length === 0 || step >= windows.length) {
      throw new AnalysisException("MISSING_WINDOW_SPECIFICATION", `The WINDOW clause does not define ${quoted(name)}.`);
    }
    found = definitions[0][1];
  }
  return found;
}

function mismatch(subclass: string, detail: string): AnalysisException {
  return new AnalysisException(`DATATYPE_MISMATCH.${subclass}`, detail);
}

function resolveFrame(frame: Frame<Expression>, orderBy: readonly SortKey<Typed>[], scope: Scope): Frame<Literal> {
  const resolveBound = (bound: FrameBound<Expression>): FrameBound<Literal> => {
    if (bound.side === "current row") return bound;
    if (bound.offset === "unbounded") return { side: bound.side, offset: "unbounded" };
    const written = resolve(bound.offset, scope);
    const type = frame.unit === "rows" ? rowOffsetType(written.type) : rangeOffsetType(written.type, orderBy);
    const value = constantOf(coerce(written, type, scope.context.catalog));
    if (typeof value !== "number" && typeof value !== "bigint") {
      throw unsupported("An offset of a frame other than a plain constant");
    }
    return { side: bound.side, offset: { type, value } };
  };
  const [start, end] = [resolveBound(frame.start), resolveBound(frame.end)];
  const [from, to] = [positionOf(start), positionOf(end)];
  if (from === Number.POSITIVE_INFINITY || to === Number.NEGATIVE_INFINITY) {
    throw mismatch("SPECIFIED_WINDOW_FRAME_INVALID_BOUND", "The frame is unbounded on the wrong side.");
  }
  const [first, last] = [start, end].map((bound) => ("offset" in bound ? bound.offset : "unbounded"));
  if (first !== "unbounded" && last !== "unbounded") {
    if (!sameType(first.type, last.type))
      throw mismatch("SPECIFIED_WINDOW_FRAME_DIFF_TYPES", "The frame's offsets have two types.");
    if (from > to) throw mismatch("SPECIFIED_WINDOW_FRAME_WRONG_COMPARISON", "The frame starts after its end.");
  }
  if (frame.unit === "range" && orderBy.length === 0 && (Number.isFinite(from) || Number.isFinite(to))) {
    throw mismatch("RANGE_FRAME_WITHOUT_ORDER", "A RANGE frame needs ORDER BY.");
  }
  return { unit: frame.unit, start, end };
}

function positionOf(bound: FrameBound<Literal>): number {
  if (bound.side === "current row") return 0;
  const distance = bound.offset === "unbounded" ? Number.POSITIVE_INFINITY : Number(bound.offset.value);
  return bound.side === "preceding" ? -distance : distance;
}

function rowOffsetType(written: DataType): DataType {
  if (written.kind === "int") return INT;
  throw mismatch("SPECIFIED_WINDOW_FRAME_UNACCEPTED_TYPE", `ROWS takes an INT, and not ${typeSql(written)}.`);
}

function rangeOffsetType(written: DataType, orderBy: readonly SortKey<Typed>[]): DataType {
  if (orderBy.length === 0) throw mismatch("RANGE_FRAME_WITHOUT_ORDER", "A RANGE frame needs ORDER BY.");
  if (orderBy.length > 1) throw mismatch("RANGE_FRAME_MULTI_ORDER", "A RANGE frame with an offset takes one key.");
  const { type } = orderBy[0].expression;
  if (isNumeric(type) && isNumeric(written)) return type;
  const isDays = written.kind === "day_time_interval" && written.end === "day";
  if (type.kind === "date" && (written.kind === "int" || written.kind === "year_month_interval" || isDays))
    return written;
  if ((type.kind === "timestamp" || type.kind === "timestamp_ntz") && isAnsiInterval(written)) return written;
  const detail = `A RANGE frame over ${typeSql(type)} cannot have an offset of the type ${typeSql(written)}.`;
  throw mismatch("RANGE_FRAME_INVALID_TYPE", detail);
}
