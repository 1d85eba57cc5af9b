/** The first byte of an encoded value. Files hold these numbers for good: add, but never change or reuse one. */
export const Tag = {
  undefined: 0,
  null: 1,
  false: 2,
  true: 3,
  natural: 4,
  negative: 5,
  double: 6,
  utf8: 7,
  utf16: 8,
  bigint: 9,
  registeredSymbol: 10,
  wellKnownSymbol: 11,
  reference: 12,
  nullPrototype: 13,
  prototype: 14,
  object: 15,
  dictionary: 16,
  array: 17,
  doubles: 18,
  irregularArray: 19,
  map: 20,
  set: 21,
  date: 22,
  regExp: 23,
  error: 24,
  binary: 25,
  // Since version 2.
  view: 26,
  valueMap: 27,
  packageFunction: 28,
} as const;

/** Every earlier version is a subset of this one. */
export const FORMAT_VERSION = 2;

/** The contents of an object nested deeper than this follow the value, so depth never overflows the stack. */
export const INLINE_DEPTH = 200;

/** An `accessor` is stored as code, in closures only. A `computed` property is stored as what its getter gave. */
export const PropertyFlag = { enumerable: 1, accessor: 2, computed: 4 } as const;

/** The position of a name in each of these lists is part of the format. */
export const ERROR_TYPES = [
  "Error",
  "EvalError",
  "RangeError",
  "ReferenceError",
  "SyntaxError",
  "TypeError",
  "URIError",
  "AggregateError",
] as const;

export const BINARY_TYPES = [
  "ArrayBuffer",
  "DataView",
  "Buffer",
  "Int8Array",
  "Uint8Array",
  "Uint8ClampedArray",
  "Int16Array",
  "Uint16Array",
  "Int32Array",
  "Uint32Array",
  "Float32Array",
  "Float64Array",
  "BigInt64Array",
  "BigUint64Array",
] as const;
