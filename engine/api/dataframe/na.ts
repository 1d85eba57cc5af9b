import { type Attribute, alias, call, type Expression, literal } from "../../sql/index.js";
import { type DataType, isFloating, isNumeric } from "../../sql/types/index.js";
import { DataFrame } from "./dataframe.js";
import type { Frame } from "./frame.js";
import { literalOf } from "./literals.js";
import type { ColumnName, Row } from "./types.js";

type Plain = string | number | bigint | boolean;
type Subset<R> = ColumnName<R> | readonly ColumnName<R>[];

/** `df.na`: what to do about NULL and NaN. */
export class DataFrameNaFunctions<R extends object = Row> {
  readonly #frame: Frame;

  /** @internal */
  constructor(frame: Frame) {
    this.#frame = frame;
  }

  /**
   * Drops the rows in which `"any"` or `"all"` of the columns are missing, or fewer than a number are present.
   * @example df.na.drop("any", ["delay"])
   */
  drop(how: "any" | "all" | number | readonly ColumnName<R>[] = "any", subset?: Subset<R>): DataFrame<R> {
    if (typeof how === "object") return this.drop("any", how);
    if (how !== "any" && how !== "all" && !Number.isInteger(how)) {
      throw new RangeError(`na.drop takes "any", "all", a whole number or an array of names, not "${how}"`);
    }
    const frame = this.#frame;
    const kept = frame.deriveInPlace("na.drop", (input) => {
      const items = subset === undefined ? frame.columns : [subset].flat().map((name) => frame.column(name as string));
      if (items.length === 0) return input;
      const { output } = frame.planOf(() => ({ kind: "select", input, items }));
      const present = items.map((item, i) => call("isnotnull", withoutNaN(item, output[i].type)));
      const least = how === "any" ? items.length : how === "all" ? 1 : how;
      const counts = present.map((test) => call("case", test, literalOf(1), literalOf(0)));
      const condition =
        least === items.length ? balanced("and", present) : call(">=", balanced("+", counts), literalOf(least));
      return { kind: "filter", input, condition };
    });
    return new DataFrame(kept);
  }

  /**
   * Puts a value in the place of what is missing, in the columns whose type suits it; or a value for each column.
   * @example df.na.fill({ delay: 0, origin: "?" })
   */
  fill(value: Plain | Readonly<Record<string, Plain>>, subset?: Subset<R>): DataFrame<R> {
    if (value === null || value === undefined) throw new TypeError("na.fill needs a value to fill with");
    const filled = (column: Expression, type: DataType, filler: Plain): Expression =>
      call("coalesce", withoutNaN(column, type), { kind: "cast", child: literalOf(filler), type });
    if (typeof value !== "object") {
      return this.#rewrite("na.fill", subset, (column, { type }) =>
        suits(value, type) ? filled(column, type, value) : column,
      );
    }
    const byName = new Map(Object.entries(value).map(([name, filler]) => [name.toLowerCase(), filler]));
    return this.#rewrite("na.fill", Object.keys(value), (column, { name, type }) =>
      filled(column, type, byName.get(name.toLowerCase()) ?? (byName.get(`\`${name.toLowerCase()}\``) as Plain)),
    );
  }

  /**
   * Replaces values in some columns, or in all with `"*"`, where their type suits them.
   * @example df.na.replace("origin", { UNKNOWN: null }); df.na.replace("*", new Map([[-999, null]]))
   */
  replace(
    subset: Subset<R>,
    replacements: ReadonlyMap<Plain, Plain | null> | Readonly<Record<string, string | null>>,
  ): DataFrame<R> {
    if (typeof replacements !== "object" || replacements === null) {
      throw new TypeError("na.replace takes the columns, and then a Map from old values to new");
    }
    const pairs: [Plain, Plain | null][] =
      replacements instanceof Map ? [...replacements] : Object.entries(replacements);
    return this.#rewrite("na.replace", subset === "*" ? undefined : subset, (column, { type }) => {
      const branches = pairs
        .filter(([old]) => suits(old, type))
        .flatMap(([old, next]): Expression[] => [
          call("=", column, literalOf(old)),
          { kind: "cast", child: literalOf(next), type },
        ]);
      return branches.length === 0 ? column : call("case", ...branches, column);
    });
  }

  #rewrite(
    operator: string,
    subset: Subset<R> | readonly string[] | undefined,
    change: (column: Expression, attribute: Attribute) => Expression,
  ): DataFrame<R> {
    const frame = this.#frame;
    const rewritten = frame.deriveInPlace(operator, (input) => {
      const named = subset === undefined ? undefined : [subset].flat().map((name) => frame.column(name as string));
      const items = frame.columns.map((column, i) => {
        const attribute = frame.plan.output[i];
        const isWanted = named?.some((other) => other.kind === "bound" && other.attribute.id === attribute.id) ?? true;
        const changed = isWanted ? change(column, attribute) : column;
        return changed === column ? column : alias(changed, attribute.name);
      });
      return { kind: "select", input, items };
    });
    return new DataFrame(rewritten);
  }
}

/** @internal */
export function withoutNaN(column: Expression, type: DataType): Expression {
  return isFloating(type) ? call("case", call("isnan", column), literal({ type, value: null }), column) : column;
}

function suits(value: Plain, type: DataType): boolean {
  return typeof value === "number" || typeof value === "bigint" ? isNumeric(type) : type.kind === typeof value;
}

/** Joins the operands in pairs, so that a thousand columns do not nest a thousand deep. */
function balanced(operator: string, operands: readonly Expression[]): Expression {
  if (operands.length === 1) return operands[0];
  const half = operands.length >> 1;
  return call(operator, balanced(operator, operands.slice(0, half)), balanced(operator, operands.slice(half)));
}
