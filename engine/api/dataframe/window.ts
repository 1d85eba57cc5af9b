import type { Expression, FrameBound, WindowSpec as WindowTree } from "../../sql/tree/index.js";
import type { SqlSettings } from "../../sql/types/index.js";
import { type Column, columnOf, sortKeyOf } from "./column.js";
import { internals } from "./lazy.js";
import type { ColumnOrName, OneOrMore } from "./types.js";

interface Parts {
  readonly partitionBy: readonly Column[];
  readonly orderBy: readonly Column[];
  readonly frame?: WindowTree["frame"];
}

/** The rows that a window function sees, for `column.over`. Start one from `Window`. */
export class WindowSpec {
  readonly #parts: Parts;

  /** @internal */
  constructor(parts: Parts = { partitionBy: [], orderBy: [] }) {
    this.#parts = parts;
  }

  /** Each row sees only the rows that have its values in these columns. */
  partitionBy(...columns: OneOrMore<ColumnOrName>): WindowSpec {
    return new WindowSpec({ ...this.#parts, partitionBy: columns.flat().map(columnOf) });
  }

  /** The order of the rows. Unless a frame is given, each row then sees those up to itself and its ties. */
  orderBy(...columns: OneOrMore<ColumnOrName>): WindowSpec {
    return new WindowSpec({ ...this.#parts, orderBy: columns.flat().map(columnOf) });
  }

  /** A frame in rows from the current one: `rowsBetween(-6, 0)` is it and the six before. */
  rowsBetween(start: number, end: number): WindowSpec {
    return new WindowSpec({ ...this.#parts, frame: { unit: "rows", start: boundAt(start), end: boundAt(end) } });
  }

  /** A frame in distances from the current row's value in the `orderBy` column. */
  rangeBetween(start: number, end: number): WindowSpec {
    return new WindowSpec({ ...this.#parts, frame: { unit: "range", start: boundAt(start), end: boundAt(end) } });
  }

  /** @internal */
  build(settings: SqlSettings): WindowTree {
    const { partitionBy, orderBy, frame } = this.#parts;
    return {
      partitionBy: partitionBy.map((column) => column.build(settings)),
      orderBy: orderBy.map((column) => sortKeyOf(column, settings)),
      frame,
    };
  }
}

function boundAt(offset: number): FrameBound<Expression> {
  if (offset === 0) return { side: "current row" };
  const distance = Math.abs(offset);
  if (distance !== Infinity && !Number.isInteger(distance)) {
    throw new RangeError(`The bounds of a frame must be whole numbers, not ${offset}`);
  }
  return {
    side: offset < 0 ? "preceding" : "following",
    offset: distance >= Number.MAX_SAFE_INTEGER ? "unbounded" : internals().literalOf(distance),
  };
}

/**
 * Starts a window for `column.over`.
 * @example F.rank().over(Window.partitionBy("origin").orderBy(F.desc("delay")))
 */
export const Window = Object.assign(new WindowSpec(), {
  /** As the start of a frame: the partition's first row. */
  unboundedPreceding: -Infinity,
  /** As the end of a frame: the partition's last row. */
  unboundedFollowing: Infinity,
  /** As either end of a frame. */
  currentRow: 0,
});
