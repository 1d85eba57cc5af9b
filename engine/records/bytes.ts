// A batch is a row of sections. Each has a tag and a length, and starts on a multiple of 8 so that a typed
// array can view it in place.

const HEAD_BYTES = 8;

const padded = (length: number): number => Math.ceil(length / 8) * 8;

/** Builds sections in a buffer that is reused, so what it gives must be copied before the next use. */
export class ByteWriter {
  #buffer = Buffer.allocUnsafeSlow(1 << 16);
  #length = 0;

  clear(): void {
    this.#length = 0;
  }

  /** Adds a section, and gives its body to fill before the next is added. */
  section(tag: number, byteLength: number): Buffer {
    const start = this.#length + HEAD_BYTES;
    const end = start + padded(byteLength);
    if (end > this.#buffer.length) {
      const larger = Buffer.allocUnsafeSlow(end * 2);
      this.#buffer.copy(larger, 0, 0, this.#length);
      this.#buffer = larger;
    }
    this.#buffer.writeUInt32LE(tag, this.#length);
    this.#buffer.writeUInt32LE(byteLength, this.#length + 4);
    for (let i = start + byteLength; i < end; i++) this.#buffer[i] = 0;
    this.#length = end;
    return this.#buffer.subarray(start, start + byteLength);
  }

  get bytes(): Buffer {
    return this.#buffer.subarray(0, this.#length);
  }
}

export class ByteReader {
  readonly #buffer: Buffer;
  #position = 0;

  constructor(bytes: Uint8Array) {
    const aligned = bytes.byteOffset % 8 === 0 ? bytes : new Uint8Array(bytes);
    this.#buffer = Buffer.from(aligned.buffer, aligned.byteOffset, aligned.length);
  }

  section(): { tag: number; body: Buffer } {
    const tag = this.#buffer.readUInt32LE(this.#position);
    const length = this.#buffer.readUInt32LE(this.#position + 4);
    const start = this.#position + HEAD_BYTES;
    if (start + length > this.#buffer.length) throw new RangeError("a section is cut short");
    this.#position = start + padded(length);
    return { tag, body: this.#buffer.subarray(start, start + length) };
  }
}
