import { hash } from "node:crypto";
import { types } from "node:util";
import { bytesOf } from "../../values/value-bytes.js";
import type { CallSite } from "../closure.js";

/** Why some work cannot be reused. */
export interface Obstacle {
  /** In words that follow the name of an RDD or a line, such as "reads the clock". */
  readonly reason: string;
  readonly site: CallSite;
}

export interface Fingerprint {
  /** Equal for equal work, in any process. It says that the results are equal only if there is no obstacle. */
  readonly digest: string;
  readonly obstacle?: Obstacle;
}

export function fingerprint(digest: string, obstacle: Obstacle | undefined): Fingerprint {
  return obstacle ? { digest, obstacle } : { digest };
}

export function firstObstacle(parts: readonly Fingerprint[]): Obstacle | undefined {
  return parts.find(({ obstacle }) => obstacle)?.obstacle;
}

/** A digest of plain data, in hexadecimal. Unlike JSON, it tells apart all numbers, bytes, dates and Maps. */
export function digestOf(...values: unknown[]): string {
  return hash("sha256", textOf(values));
}

function textOf(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function" || typeof value === "symbol") throw new TypeError(`A ${typeof value} has no digest`);
  if (typeof value !== "object" || value === null) return Object.is(value, -0) ? "-0" : String(value);
  if (Array.isArray(value)) return `[${value.map(textOf).join()}]`;
  if (ArrayBuffer.isView(value)) return `<${hash("sha256", bytesOf(value))}>`;
  if (types.isDate(value)) return `Date(${value.getTime()})`;
  if (types.isRegExp(value)) return `RegExp(${textOf(String(value))})`;
  if (types.isMap(value) || types.isSet(value)) return `Collection${textOf([...value.entries()])}`;
  return `{${textOf(Object.entries(value))}}`;
}
