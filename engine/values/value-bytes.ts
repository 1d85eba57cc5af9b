export class TooLarge extends Error {}

export function corrupt(detail: string): Error {
  return new Error(`The encoded records are corrupt: ${detail}`);
}

/** A view, not a copy. */
export function bytesOf(value: ArrayBufferLike | ArrayBufferView): Uint8Array {
  return ArrayBuffer.isView(value)
    ? new Uint8Array(value.buffer, value.byteOffset, value.byteLength)
    : new Uint8Array(value);
}

/** A NaN's bits depend on how it was computed, and equal records must give equal bytes. */
export const canonical = (value: number): number => (Number.isNaN(value) ? Number.NaN : value);

/** Below this length a loop beats a call into Node's native string code. */
const SHORT_STRING = 24;

/** A growing buffer that throws `TooLarge` before it would pass its limit. */
export class ByteOutput {
  length = 0;
  private buffer = Buffer.allocUnsafe(256);

  constructor(private readonly limit: number) {}

  byte(value: number): void {
    this.reserve(1);
    this.buffer[this.length++] = value;
  }

  /** An unsigned 32-bit integer, seven bits to a byte. */
  varint(value: number): void {
    this.reserve(5);
    let rest = value;
    for (; rest > 127; rest >>>= 7) this.buffer[this.length++] = (rest & 127) | 128;
    this.buffer[this.length++] = rest;
  }

  double(value: number): void {
    this.reserve(8);
    this.length = this.buffer.writeDoubleLE(canonical(value), this.length);
  }

  doubles(values: readonly number[]): void {
    this.reserve(8 * values.length);
    for (const value of values) this.length = this.buffer.writeDoubleLE(canonical(value), this.length);
  }

  /** The length, then the bytes. */
  bytes(value: Uint8Array): void {
    this.reserve(5 + value.length);
    this.varint(value.length);
    this.buffer.set(value, this.length);
    this.length += value.length;
  }

  /** The length in bytes, then the bytes. */
  text(value: string, encoding: "utf8" | "utf16le"): void {
    const size = Buffer.byteLength(value, encoding);
    this.reserve(5 + size);
    this.varint(size);
    if (size === value.length && size < SHORT_STRING) {
      for (let i = 0; i < size; i++) this.buffer[this.length++] = value.charCodeAt(i);
    } else {
      this.length += this.buffer.write(value, this.length, size, encoding);
    }
  }

  /** A view, which a caller that keeps it should copy. */
  finish(): Uint8Array {
    return new Uint8Array(this.buffer.buffer, this.buffer.byteOffset, this.length);
  }

  private reserve(size: number): void {
    const needed = this.length + size;
    if (needed <= this.buffer.length) return;
    if (needed > this.limit) throw new TooLarge();
    // With room to spare, or the byte after a large array would have it copied again.
    const grown = Buffer.allocUnsafe(Math.min(this.limit, Math.max(needed + (needed >>> 3), 2 * this.buffer.length)));
    this.buffer.copy(grown, 0, 0, this.length);
    this.buffer = grown;
  }
}

/** Reads what `ByteOutput` wrote, and never past the end. */
export class ByteInput {
  private position = 0;
  private readonly buffer: Buffer;

  constructor(bytes: Uint8Array) {
    this.buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  get remaining(): number {
    return this.buffer.length - this.position;
  }

  byte(): number {
    return this.buffer[this.advance(1)];
  }

  varint(): number {
    let value = 0;
    for (let shift = 0; shift < 35; shift += 7) {
      const byte = this.byte();
      value |= (byte & 127) << shift;
      if (byte < 128) return value >>> 0;
    }
    throw corrupt("an integer is too long");
  }

  double(): number {
    return this.buffer.readDoubleLE(this.advance(8));
  }

  /** A view of the input, not a copy. */
  bytes(): Uint8Array {
    return this.buffer.subarray(this.advance(this.varint()), this.position);
  }

  text(encoding: "utf8" | "utf16le"): string {
    return this.buffer.toString(encoding, this.advance(this.varint()), this.position);
  }

  private advance(size: number): number {
    if (size > this.remaining) throw corrupt("they end too early");
    this.position += size;
    return this.position - size;
  }
}
