// A batch is a row of sections. Each has a tag and a length, and starts on a multiple of 8 so that a typed
// array can view it in place.

const HEAD_BYTES = 8;

const padded = (length: number): number => Math.ceil(length / 8) * 8;

/** Where a section's body lies. It is no view, since making one costs more than reading a short column. */
export interface Section {
  readonly tag: number;
  readonly buffer: ArrayBuffer;
  readonly offset: number;
  readonly length: number;
}

export const bodyOf = ({ buffer, offset, length }: Section): Buffer => Buffer.from(buffer, offset, length);

/** Builds sections in a buffer that is reused, so what it gives must be copied before the next use. */
export class ByteWriter {
  #buffer = new ArrayBuffer(1 << 16);
  #view = new DataView(this.#buffer);
  #length = 0;

  clear(): void {
    this.#length = 0;
  }

  /** Adds a section, whose body must be filled before the next is added. */
  section(tag: number, length: number): Section {
    const offset = this.#length + HEAD_BYTES;
    const end = offset + padded(length);
    if (end > this.#buffer.byteLength) {
      const larger = new Uint8Array(end * 2);
      larger.set(this.bytes);
      this.#buffer = larger.buffer;
      this.#view = new DataView(larger.buffer);
    }
    // The padding, or else the head that is written next.
    this.#view.setFloat64(end - 8, 0);
    this.#view.setUint32(this.#length, tag, true);
    this.#view.setUint32(this.#length + 4, length, true);
    this.#length = end;
    return { tag, buffer: this.#buffer, offset, length };
  }

  get bytes(): Uint8Array {
    return new Uint8Array(this.#buffer, 0, this.#length);
  }
}

export class ByteReader {
  readonly #view: DataView<ArrayBuffer>;
  #position = 0;

  constructor(bytes: Uint8Array) {
    const aligned = bytes.byteOffset % 8 === 0 ? bytes : new Uint8Array(bytes);
    this.#view = new DataView(aligned.buffer as ArrayBuffer, aligned.byteOffset, aligned.length);
  }

  get position(): number {
    return this.#position;
  }

  word(): number {
    this.#position += 4;
    return this.#view.getUint32(this.#position - 4, true);
  }

  section(): Section {
    const { buffer, byteOffset, byteLength } = this.#view;
    const tag = this.word();
    const length = this.word();
    const start = this.#position;
    if (start + length > byteLength) throw new RangeError("a section is cut short");
    this.#position += padded(length);
    return { tag, buffer, offset: byteOffset + start, length };
  }
}
