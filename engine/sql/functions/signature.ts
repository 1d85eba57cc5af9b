/**
 * A signature is written as `string, int, const int = 1, any... -> string`.
 *
 * - A parameter is a type, to which Spark's implicit casts apply, or a family of types (`FAMILIES`), or `lambda`.
 * - `T`, `K` and `V` stand for the common type of the arguments in their places: `array<T>, T`, `map<K,V>, K`.
 * - `const` needs a constant, and `exact` allows no implicit cast but that of NULL.
 * - `?` may be left out, `= 1` has a default (a number, a 'string', true, false or null), and `...` is any number.
 * - The result is a type, which may hold `T`, `K`, `V`, or `$0` for the type of an argument. `?` leaves it to `type`.
 */

import { asDecimal } from "../types/decimal.js";
import {
  arrayType,
  BOOLEAN,
  canCastImplicitly,
  commonType,
  DAY_TO_SECOND,
  type DataType,
  DOUBLE,
  INT,
  isIntegral,
  isNumeric,
  isOrderable,
  type Literal,
  mapType,
  numberLiteral,
  parseType,
  STRING,
  sameType,
  VOID,
  YEAR_TO_MONTH,
} from "../types/index.js";

export interface Parameter {
  /** A type, a family, `lambda`, or a pattern such as `array<T>`. */
  readonly accepts: string;
  readonly constant: boolean;
  readonly exact: boolean;
  readonly optional: boolean;
  readonly repeated: boolean;
  readonly default?: Literal;
}

export interface Signature {
  readonly text: string;
  readonly parameters: readonly Parameter[];
  readonly result: string;
}

interface Family {
  has(type: DataType): boolean;
  /** What an argument from outside the family is cast to, if anything. */
  adopt?(type: DataType): DataType | undefined;
}

const isNullOrString = ({ kind }: DataType): boolean => kind === "void" || kind === "string";
const ofKind = (kind: DataType["kind"], forNull?: DataType): Family => ({
  has: (type) => type.kind === kind,
  adopt: (type) => (type.kind === "void" ? forNull : undefined),
});

/** Sets of types. An argument that is in the family keeps its own type. */
const FAMILIES: Readonly<Record<string, Family>> = {
  any: { has: () => true },
  lambda: { has: () => true },
  orderable: { has: isOrderable },
  numeric: { has: isNumeric, adopt: (type) => (isNullOrString(type) ? DOUBLE : undefined) },
  integral: { has: isIntegral, adopt: (type) => (type.kind === "void" ? INT : undefined) },
  decimal: {
    has: (type) => type.kind === "decimal",
    adopt: (type) => (isNullOrString(type) || isNumeric(type) ? asDecimal(type) : undefined),
  },
  year_month_interval: ofKind("year_month_interval", YEAR_TO_MONTH),
  day_time_interval: ofKind("day_time_interval", DAY_TO_SECOND),
  array: ofKind("array", arrayType(VOID)),
  map: ofKind("map", mapType(VOID, VOID)),
  struct: ofKind("struct"),
};

const VARIABLES = /\b[TKV]\b/g;
const PARAMETER = /^(const )?(exact )?(.+?)(?:(\?)|(\.\.\.)| = (.+))?$/;

export function parseSignature(text: string): Signature {
  const [list, result] = text.split("->").map((side) => side.trim());
  const parameters = (list.match(/(?:'[^']*'|,(?! )|[^,'])+/g) ?? []).map((written): Parameter => {
    const [, constant, exact, accepts, optional, repeated, value] = PARAMETER.exec(written.trim()) as RegExpExecArray;
    return {
      accepts,
      constant: constant !== undefined,
      exact: exact !== undefined,
      optional: (optional ?? repeated ?? value) !== undefined,
      repeated: repeated !== undefined,
      default: value === undefined ? undefined : defaultLiteral(value),
    };
  });
  return { text, parameters, result };
}

function defaultLiteral(text: string): Literal {
  if (text === "null") return { type: VOID, value: null };
  if (text === "true" || text === "false") return { type: BOOLEAN, value: text === "true" };
  return text.startsWith("'") ? { type: STRING, value: text.slice(1, -1) } : numberLiteral(text);
}

export function takesCount({ parameters }: Signature, count: number): boolean {
  const required = parameters.filter((parameter) => !parameter.optional).length;
  return count >= required && (count <= parameters.length || parameters.at(-1)?.repeated === true);
}

export function parameterAt({ parameters }: Signature, index: number): Parameter {
  return parameters[Math.min(index, parameters.length - 1)];
}

/** The types that arguments are cast to, and what each of `T`, `K` and `V` came to stand for. */
export interface Match {
  readonly types: readonly DataType[];
  readonly variables: ReadonlyMap<string, DataType>;
}

/** Fits arguments to a signature. If they do not fit, it gives the subclass of Spark's DATATYPE_MISMATCH. */
export function matchSignature(signature: Signature, given: readonly DataType[]): Match | string {
  const variables = new Map<string, DataType>();
  for (const [index, type] of given.entries()) {
    const { accepts } = parameterAt(signature, index);
    const names = accepts.match(VARIABLES) ?? [];
    const parts = names.length === 0 ? [] : partsOf(type, accepts);
    if (parts === undefined) return "UNEXPECTED_INPUT_TYPE";
    for (const [position, name] of names.entries()) {
      const common = commonType([variables.get(name) ?? VOID, parts[position] ?? VOID]);
      if (common === undefined) return "DATA_DIFF_TYPES";
      variables.set(name, common);
    }
  }
  const types = given.map((type, index) => castTarget(type, parameterAt(signature, index), variables));
  return types.includes(undefined) ? "UNEXPECTED_INPUT_TYPE" : { types: types as DataType[], variables };
}

/** The types in `type` that the variables of `pattern` stand at. */
function partsOf(type: DataType, pattern: string): DataType[] | undefined {
  if (type.kind === "void") return [];
  if (pattern.startsWith("array<")) {
    return type.kind === "array" ? partsOf(type.element, pattern.slice("array<".length, -1)) : undefined;
  }
  if (pattern.startsWith("map<")) return type.kind === "map" ? [type.key, type.value] : undefined;
  return [type];
}

function castTarget(type: DataType, parameter: Parameter, variables: Match["variables"]): DataType | undefined {
  const { accepts, exact } = parameter;
  const mayCast = !exact || type.kind === "void";
  const family = FAMILIES[accepts];
  if (family !== undefined) {
    if (family.has(type)) return type;
    return mayCast ? family.adopt?.(type) : undefined;
  }
  const target = instantiate(accepts, { types: [], variables });
  if (accepts.match(VARIABLES) !== null || sameType(type, target)) return target;
  return mayCast && canCastImplicitly(type, target) ? target : undefined;
}

/** The type that a pattern such as `array<T>` or `$0` stands for in a match. */
export function instantiate(pattern: string, match: Match): DataType {
  if (/^[TKV]$/.test(pattern)) return match.variables.get(pattern) ?? VOID;
  if (/^\$\d$/.test(pattern)) return match.types[Number(pattern[1])];
  const array = /^array<(.*)>$/.exec(pattern);
  if (array !== null) return arrayType(instantiate(array[1], match));
  const map = /^map<([^,]*),(.*)>$/.exec(pattern);
  return map === null ? parseType(pattern) : mapType(instantiate(map[1], match), instantiate(map[2], match));
}
