/** Digests, and Spark's own hashes, which DuckDB computes here by arithmetic on unsigned integers. */

import { unscaled } from "../../types/decimal-arithmetic.js";
import { type DataType, duckField, duckNull, STRING, typeSql, unsupported } from "../../types/index.js";
import { type DuckText, type FunctionDefinition, type Overloads, scalar } from "../definition.js";
import { cases, foldList, mapList, using, usingAll, withConstants } from "./pieces.js";

/** Arithmetic that wraps round at `bits`, in a DuckDB type of twice that width. */
function wrapping(bits: number, wide: string) {
  const of = (value: string | bigint | number): string => `CAST(${value} AS ${wide})`;
  const cut = (value: string): string => `(${value} & ${of(2n ** BigInt(bits) - 1n)})`;
  return {
    of,
    times: (value: string, factor: bigint): string => cut(`(${value} * ${of(factor)})`),
    plus: (a: string, b: string): string => cut(`(${a} + ${b})`),
    /** Two copies side by side, shifted, are the value rotated. */
    rotated: (value: string, count: number): string =>
      cut(`((${value} * ${of(2n ** BigInt(bits) + 1n)}) >> ${of(bits - count)})`),
    spread: (value: string, shift: number): string => using(value, (word) => `xor(${word}, ${word} >> ${of(shift)})`),
    /** The two's complement of a signed integer, or its lowest `width` bits. */
    unsigned: (value: string, width = bits): string => of(`CAST(${value} AS HUGEINT) & ${2n ** BigInt(width) - 1n}`),
    signed: (value: string, type: string): string =>
      `CAST(CAST(xor(${value}, ${of(2n ** BigInt(bits - 1))}) AS HUGEINT) - ${2n ** BigInt(bits - 1)} AS ${type})`,
  };
}

/** Each run of `size` bytes of a text in hexadecimal. What is left over is left out. */
function runs(hex: string, size: number): string {
  return `regexp_extract_all(${hex}, '.{${2 * size}}')`;
}

/** The bytes that are left over after the last run of `size`. */
function leftOver(hex: string, size: number): string {
  return `right(${hex}, length(${hex}) % ${2 * size})`;
}

/** The number that some bytes in hexadecimal stand for, with the lowest first. */
function littleEndian(hex: string): string {
  return `CAST('0x' || regexp_replace(reverse(${hex}), '(.)(.)', '\\2\\1', 'g') AS UBIGINT)`;
}

/** How a hash takes in each kind of value, given the hash so far. */
interface Hasher {
  readonly seed: string;
  int(value: string, seed: string): string;
  long(value: string, seed: string): string;
  bytes(hex: string, seed: string): string;
  result(hash: string): string;
}

function murmur3(): Hasher {
  const { of, times, plus, rotated, spread, unsigned, signed } = wrapping(32, "UBIGINT");
  const mix = (hash: string, word: string): string => {
    const scrambled = times(rotated(times(word, 0xcc9e2d51n), 15), 0x1b873593n);
    return plus(times(rotated(`xor(${hash}, ${scrambled})`, 13), 5n), of(0xe6546b64));
  };
  const finish = (hash: string, length: string | number): string =>
    spread(times(spread(times(spread(`xor(${hash}, ${of(length)})`, 16), 0x85ebca6bn), 13), 0xc2b2ae35n), 16);
  return {
    seed: of(42),
    int: (value, seed) => finish(mix(seed, unsigned(value)), 4),
    long: (value, seed) => finish(mix(mix(seed, unsigned(value)), unsigned(`(${value} >> 32)`)), 8),
    bytes(hex, seed) {
      // Unlike MurmurHash3 itself, Spark takes each byte that is left over as a signed word.
      const rest = mapList(
        runs(leftOver(hex, 4), 1),
        (byte) => `${byte} || CASE WHEN ${byte} < '80' THEN '' ELSE 'FFFFFF' END`,
      );
      const mixed = foldList(`(${runs(hex, 4)} || ${rest})`, seed, (hash, word) => mix(hash, littleEndian(word)));
      return finish(mixed, `length(${hex}) // 2`);
    },
    result: (hash) => signed(hash, "INTEGER"),
  };
}

function xxHash64(): Hasher {
  const { of, times, plus, rotated, spread, unsigned, signed } = wrapping(64, "UHUGEINT");
  const [p1, p2, p3, p4, p5] = [
    0x9e3779b185ebca87n,
    0xc2b2ae3d27d4eb4fn,
    0x165667b19e3779f9n,
    0x85ebca77c2b2ae63n,
    0x27d4eb2f165667c5n,
  ];
  const round = (lane: string, word: string): string => times(rotated(plus(lane, times(word, p2)), 31), p1);
  const mix8 = (hash: string, word: string): string =>
    plus(times(rotated(`xor(${hash}, ${round(of(0), word)})`, 27), p1), of(p4));
  const mix4 = (hash: string, word: string): string =>
    plus(times(rotated(`xor(${hash}, ${times(word, p1)})`, 23), p2), of(p3));
  const mix1 = (hash: string, byte: string): string => times(rotated(`xor(${hash}, ${times(byte, p5)})`, 11), p1);
  const finish = (hash: string): string => spread(times(spread(times(spread(hash, 33), p2), 29), p3), 32);
  const word = (hex: string): string => of(littleEndian(hex));

  /** Four lanes take in each run of 32 bytes, and are then merged. */
  const stripes = (hex: string, seed: string): string => {
    const starts = [p1 + p2, p2, 0n, 2n ** 64n - p1].map((offset) => plus(seed, of(offset)));
    const lanes = foldList(runs(hex, 32), `[${starts.join(", ")}]`, (state, stripe) =>
      mapList(runs(stripe, 8), (bytes, lane) => round(`${state}[${lane}]`, word(bytes))),
    );
    return using(lanes, (all) => {
      const sum = [1, 7, 12, 18].map((count, index) => rotated(`${all}[${index + 1}]`, count)).reduce(plus);
      return foldList(all, sum, (hash, lane) => plus(times(`xor(${hash}, ${round(of(0), lane)})`, p1), of(p4)));
    });
  };
  return {
    seed: of(42),
    int: (value, seed) => finish(mix4(plus(seed, of(p5 + 4n)), unsigned(value, 32))),
    long: (value, seed) => finish(mix8(plus(seed, of(p5 + 8n)), unsigned(value))),
    bytes(hex, seed) {
      const start = cases([[`length(${hex}) >= 64`, stripes(hex, seed)]], plus(seed, of(p5)));
      const take = (hash: string, before: number, size: number, mix: typeof mix8): string =>
        foldList(runs(leftOver(hex, before), size), hash, (sum, bytes) => mix(sum, word(bytes)));
      return finish(take(take(take(plus(start, of(`length(${hex}) // 2`)), 32, 8, mix8), 8, 4, mix4), 4, 1, mix1));
    },
    result: (hash) => signed(hash, "BIGINT"),
  };
}

/** The bits of a float or a double as an integer. There is one zero and one NaN. */
function floatBits(value: string, integer: string, nan: bigint): string {
  const unusual = [
    [`${value} = 0`, "0"],
    [`isnan(${value})`, String(nan)],
  ] as const;
  return `CAST(${cases(unusual, `CAST(CAST(${value} AS BIT) AS ${integer})`)} AS ${integer})`;
}

function hashPresent(hasher: Hasher, value: string, type: DataType, seed: string): string {
  const long = (number: string): string => using(number, (bound) => hasher.long(bound, seed));
  switch (type.kind) {
    case "bigint":
    case "day_time_interval":
      return long(value);
    case "timestamp":
    case "timestamp_ntz":
      return long(`epoch_us(${value})`);
    case "double":
      return long(floatBits(value, "BIGINT", 0x7ff8000000000000n));
    case "float":
      return hasher.int(floatBits(value, "INTEGER", 0x7fc00000n), seed);
    case "date":
      return hasher.int(`(${value} - DATE '1970-01-01')`, seed);
    case "string":
    case "binary":
      return using(`hex(${value})`, (hex) => hasher.bytes(hex, seed));
    case "array":
      return foldList(value, seed, (hash, item) => hashValue(hasher, item, type.element, hash));
    case "struct":
      return type.fields.reduce(
        (hash, field, index) => hashValue(hasher, duckField(value, type, index), field.type, hash),
        seed,
      );
    case "decimal":
    case "map":
    case "interval":
      if (type.kind === "decimal" && type.precision <= 18)
        return long(`CAST(${unscaled({ sql: value, type })} AS BIGINT)`);
      throw unsupported(`Hashing a value of the type ${typeSql(type)}`);
    default:
      return hasher.int(value, seed);
  }
}

/** NULL leaves the hash as it is. */
function hashValue(hasher: Hasher, sql: string, type: DataType, start: string): string {
  return usingAll([sql, start], ([value, seed]) =>
    cases([[`${value} IS NULL`, seed]], hashPresent(hasher, value, type, seed)),
  );
}

function hashOf(hasher: Hasher): DuckText {
  return (args, { types }) =>
    hasher.result(args.reduce((hash, value, index) => hashValue(hasher, value, types[index], hash), hasher.seed));
}

const CRC_TABLE = Array.from({ length: 256 }, (_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  return crc >>> 0;
});

function crc32([bytes]: string[]): string {
  const ones = "CAST(4294967295 AS BIGINT)";
  const step = (crc: string, byte: string): string =>
    `xor(${crc} >> 8, CAST('[${CRC_TABLE}]' AS BIGINT[])[xor(${crc} & 255, CAST('0x' || ${byte} AS BIGINT)) + 1])`;
  return `xor(${foldList(runs(`hex(${bytes})`, 1), ones, step)}, ${ones})`;
}

/** A string needs no cast, since DuckDB digests its bytes. */
function digest(duckName: string): Overloads {
  return { "binary -> string": `${duckName}($0)`, "exact string -> string": `${duckName}($0)` };
}

const SHA2 = withConstants(([bytes], { constants }) => {
  const bits = constants[1] as number;
  if ([224, 384, 512].includes(bits)) throw unsupported(`\`sha2\` of ${bits} bits`);
  return bits === 0 || bits === 256 ? `sha256(${bytes})` : duckNull(STRING);
});

const NOT_HASHED = "Refuses maps, and decimals of more than 18 digits.";

export const HASH_FUNCTIONS: readonly FunctionDefinition[] = [
  scalar("md5", "The MD5 digest, in hexadecimal.", digest("md5")),
  scalar("sha1|sha", "The SHA-1 digest, in hexadecimal.", digest("sha1")),
  scalar("sha2", "The SHA-256 digest, in hexadecimal. Refuses 224, 384 and 512 bits.", {
    "binary, const int -> string": SHA2,
  }),
  scalar("crc32", "The CRC-32 checksum.", { "binary -> bigint": crc32 }),
  scalar("hash", `Spark's 32-bit Murmur3 hash of some values. ${NOT_HASHED}`, {
    "any, any... -> int": hashOf(murmur3()),
  }),
  scalar("xxhash64", `Spark's 64-bit xxHash of some values. ${NOT_HASHED}`, {
    "any, any... -> bigint": hashOf(xxHash64()),
  }),
];
