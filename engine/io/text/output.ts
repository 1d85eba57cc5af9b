// Text on its way to a file. Short pieces go straight into bytes, since joining them as strings first takes longer.

import { outOfLine } from "../../values/compile.js";
import { DAY_MILLIS } from "../fields.js";
import { isoDayText } from "../iso-dates.js";
import { checkEncodable } from "./encodable.js";

const WRITE_BYTES = 256 * 1024;
/** Past this length, one call into Node is quicker than a loop. */
const LONGEST_COPIED = 32;
const [MINUS, POINT, ZERO, COLON, Z, QUOTE, BACKSLASH] = Array.from('-.0:Z"\\', (character) => character.charCodeAt(0));
/** The length of `12:34:56.789Z`. */
const TIME_LENGTH = 13;

function putTwoDigits(bytes: Buffer, at: number, value: number): void {
  const tens = (value / 10) | 0;
  bytes[at] = ZERO + tens;
  bytes[at + 1] = ZERO + value - 10 * tens;
}

export class TextOutput {
  #bytes = Buffer.allocUnsafeSlow(1024);
  #length = 0;

  get isFull(): boolean {
    return this.#length >= WRITE_BYTES;
  }

  /** Gives the bytes since the last call. They are overwritten by what is added next. */
  take(): Uint8Array {
    const bytes = this.#bytes.subarray(0, this.#length);
    this.#length = 0;
    return bytes;
  }

  /** Adds one character of ASCII, by its code. */
  byte(code: number): void {
    this.#reserve(1)[this.#length++] = code;
  }

  /** Refuses text that UTF-8 cannot hold. */
  text(text: string): void {
    if (text.length <= LONGEST_COPIED && this.#copyAscii(text)) return;
    this.#length += this.#reserve(3 * text.length).write(checkEncodable(text), this.#length);
  }

  /** Adds the text in quotes, unless it has anything but ASCII that JSON leaves as it is. Says whether it did. */
  quotedIfPlain(text: string): boolean {
    const bytes = this.#reserve(text.length + 2);
    let at = this.#length;
    bytes[at++] = QUOTE;
    for (let i = 0; i < text.length; i++) {
      const unit = text.charCodeAt(i);
      if (unit < 0x20 || unit > 0x7f || unit === QUOTE || unit === BACKSLASH) return false;
      bytes[at++] = unit;
    }
    bytes[at] = QUOTE;
    this.#length = at + 1;
    return true;
  }

  /** Adds the digits of a 32-bit integer. */
  integer(value: number): void {
    if (value < 0) this.byte(MINUS);
    const magnitude = Math.abs(value);
    let width = 1;
    for (let limit = 10; limit <= magnitude; limit *= 10) width++;
    this.#digits(magnitude, width);
  }

  /** Adds what `toISOString` gives for a valid time. */
  isoDate(millis: number): void {
    const day = Math.floor(millis / DAY_MILLIS);
    const time = (millis - day * DAY_MILLIS) | 0;
    this.text(isoDayText(day));
    const bytes = this.#reserve(TIME_LENGTH);
    const at = this.#length;
    putTwoDigits(bytes, at, (time / 3_600_000) | 0);
    bytes[at + 2] = COLON;
    putTwoDigits(bytes, at + 3, ((time / 60_000) | 0) % 60);
    bytes[at + 5] = COLON;
    putTwoDigits(bytes, at + 6, ((time / 1000) | 0) % 60);
    bytes[at + 8] = POINT;
    putTwoDigits(bytes, at + 9, ((time % 1000) / 10) | 0);
    bytes[at + 11] = ZERO + (time % 10);
    bytes[at + 12] = Z;
    this.#length = at + TIME_LENGTH;
  }

  #digits(value: number, width: number): void {
    const bytes = this.#reserve(width);
    const start = this.#length;
    for (let at = start + width - 1, rest = value >>> 0; at >= start; at--, rest = (rest / 10) >>> 0) {
      bytes[at] = ZERO + (rest % 10);
    }
    this.#length = start + width;
  }

  #copyAscii(text: string): boolean {
    const bytes = this.#reserve(text.length);
    const start = this.#length;
    for (let i = 0; i < text.length; i++) {
      const unit = text.charCodeAt(i);
      if (unit > 0x7f) return false;
      bytes[start + i] = unit;
    }
    this.#length = start + text.length;
    return true;
  }

  #reserve(more: number): Buffer {
    if (this.#length + more > this.#bytes.length) TextOutput.#grow(this, more);
    return this.#bytes;
  }

  static readonly #grow = outOfLine((output: TextOutput, more: number): void => {
    const larger = Buffer.allocUnsafeSlow(Math.max(output.#length + more, 2 * output.#bytes.length));
    output.#bytes.copy(larger, 0, 0, output.#length);
    output.#bytes = larger;
  });
}
