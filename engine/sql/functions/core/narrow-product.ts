/**
 * Speeds up sums of products of decimals, such as `sum(price * (1 - discount))`. Spark's type for the product needs
 * 128 bits, but nearly every real product fits in 64, where DuckDB is half again as fast.
 */
import { isRepeatable } from "../../types/bind.js";
import { wholeDigits } from "../../types/decimal.js";
import { type DecimalOperand, NARROW_PRECISION } from "../../types/decimal-arithmetic.js";
import { type DecimalType, duckCast } from "../../types/index.js";
import type { InnerCall } from "../definition.js";

/** The digits before the point that are allowed for a factor such as a rate or a quantity. */
const SMALL_DIGITS = 2;

interface Factor extends DecimalOperand {
  readonly isConstant: boolean;
}

export interface NarrowProduct {
  /** A condition on the factors. DuckDB can often decide it once, from the least and greatest value of each column. */
  readonly fits: string;
  /** The product in 64 bits, for the rows where it fits. */
  readonly sql: string;
}

export function narrowProduct(product: InnerCall | undefined): NarrowProduct | undefined {
  const factors = factorsOf(product);
  if (product === undefined || factors === undefined) return undefined;
  if ((product.call.type as DecimalType).precision <= NARROW_PRECISION) return undefined;
  const isUsable = ({ sql, type }: Factor): boolean => type.precision <= NARROW_PRECISION && isRepeatable(sql);
  if (!factors.every(isUsable)) return undefined;

  const room = factors.reduce((digits, { type }) => digits - type.scale, NARROW_PRECISION);
  const small = ({ type, isConstant }: Factor): number =>
    Math.min(wholeDigits(type), isConstant ? Infinity : SMALL_DIGITS);
  const spare = factors.reduce((digits, factor) => digits - small(factor), room);
  const varying = factors.filter((factor) => !factor.isConstant);
  if (spare <= 0 || varying.length === 0) return undefined;

  // Any one factor may have the digits that the others leave.
  const ways = varying.map((large) =>
    varying.map((factor) => hasDigits(factor, small(factor) + (factor === large ? spare : 0))).join(" AND "),
  );
  // Constants come last, since DuckDB would multiply two of them even where the product does not fit.
  const ordered = [...varying, ...factors.filter((factor) => factor.isConstant)];
  return { fits: `(${ways.join(" OR ")})`, sql: ordered.map(({ sql }) => sql).join(" * ") };
}

function hasDigits({ sql, type }: Factor, digits: number): string {
  if (digits >= wholeDigits(type)) return "TRUE";
  const limit = 10n ** BigInt(digits) - 1n;
  return `${sql} BETWEEN ${-limit} AND ${limit}`;
}

/** The factors of a product of decimals that rounds nothing. */
function factorsOf(product: InnerCall | undefined): Factor[] | undefined {
  if (product?.call.name !== "*" || product.call.type.kind !== "decimal") return undefined;
  const { call } = product;
  const types = call.types as DecimalType[];
  if (types[0].scale + types[1].scale !== product.call.type.scale) return undefined;
  return types.flatMap(
    (type, index) =>
      factorsOf(product.inner(index)) ?? {
        sql: duckCast(product.argument(index), call.givenTypes[index], type, call),
        type,
        isConstant: call.constants[index] !== undefined,
      },
  );
}
