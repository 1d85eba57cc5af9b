// Turns a text file into strings, whatever its compression and encoding.

import { isAscii, isUtf8 } from "node:buffer";
import { byteChunks, gunzip, readAt } from "../bytes.js";
import { FileFormatError } from "../errors.js";
import type { InputFile } from "../file-system.js";
import { HEAD_BYTES, inMebibytes, MAX_HEAD_BYTES, MAX_RECORD_BYTES } from "../limits.js";
import type { LineRange, TextFile } from "../source.js";

const LF = 0x0a;
const CR = 0x0d;
/** Small enough that a block and its lines die young, and stay in the processor's cache until then. */
const BLOCK_BYTES = 64 * 1024;

const BYTE_ORDER_MARKS = [
  ["utf-8", "efbbbf"],
  ["utf-16le", "fffe"],
  ["utf-16be", "feff"],
] as const;

const OTHER_COMPRESSION = "is compressed with something other than gzip. Unpack it first";

const NOT_TEXT = [
  [/^504b0304/, "is a zip archive or an Excel workbook. Unpack it, or save the sheet as CSV"],
  [/^d0cf11e0/, "is an Excel 97 workbook or another Office file. Save it as CSV"],
  [/^5041523115/, "is a Parquet file. Read it with sc.parquet"],
  [/^894b444f/, "is an object file. Read it with sc.objectFile"],
  [/^(28b52ffd|fd377a58|04224d18|425a683.3141|ff060000734e6150)/, OTHER_COMPRESSION],
  [/^(fffe0000|0000feff)/, "is UTF-32, which cannot be read. Save it as UTF-8"],
] as const;

/** Hadoop's own codecs have no mark of their own, and go by the names of their files. */
const DEFLATE_NAME = /\.(deflate|zlib|zz)$/i;
const HADOOP_CODEC_NAME = /\.(snappy|lz4|lzo|lzo_deflate)$/i;

/** A guess that needs no read. `TextInput` goes by a file's first bytes. */
export const hasCompressedName = (path: string): boolean => /\.gz$/i.test(path) || DEFLATE_NAME.test(path);

/** Whole lines, each with its terminator. */
export interface Block {
  readonly text: string;
  /** Where the block starts among the file's bytes, or among their UTF-8 form if the file cannot be split. */
  readonly offset: number;
}

export function countLineBreaks(text: string): number {
  return text.match(/\r\n?|\n/g)?.length ?? 0;
}

export function splitLines(text: string): string[] {
  const lines = text.includes("\r") ? text.split(/\r\n?|\n/) : text.split("\n");
  if (lines[lines.length - 1] === "") lines.pop();
  return lines;
}

/** The position after the last line terminator, or 0. A final CR does not count, since an LF may follow. */
function afterLastLine(bytes: Buffer): number {
  const lf = bytes.lastIndexOf(LF);
  return lf + 1 + (bytes.subarray(lf + 1, -1).lastIndexOf(CR) + 1);
}

/** An open text file. */
export class TextInput {
  /** Whether a line can be found from any byte, which parallel reading needs. */
  readonly splittable: boolean;
  private readonly compressed: boolean;
  private readonly encoding: string;
  private readonly markLength: number;

  constructor(
    private readonly input: InputFile,
    private readonly file: TextFile,
  ) {
    let magic = readAt(input, 0, 8).toString("hex");
    if (HADOOP_CODEC_NAME.test(file.path) && magic.startsWith("00")) {
      throw new FileFormatError(file.path, null, `this ${OTHER_COMPRESSION}.`);
    }
    this.compressed = magic.startsWith("1f8b") || (magic.startsWith("78") && DEFLATE_NAME.test(file.path));
    if (this.compressed) magic = this.storedBytes().next().value?.toString("hex", 0, 8) ?? "";
    const foreign = NOT_TEXT.find(([pattern]) => pattern.test(magic));
    if (foreign) throw new FileFormatError(file.path, null, `this ${foreign[1]}.`);
    const [encoding, mark] = BYTE_ORDER_MARKS.find(([, mark]) => magic.startsWith(mark)) ?? [file.encoding, ""];
    // Latin text in UTF-16 is also valid UTF-8, so decoding would not notice.
    const unmarked = /^(?:((?:(?!00)..00){4})|(?:00(?!00)..){4})$/.exec(magic);
    if (encoding === "utf-8" && unmarked) {
      const option = `{ encoding: "utf-16${unmarked[1] ? "le" : "be"}" }`;
      throw new FileFormatError(file.path, null, `this looks like UTF-16 without a byte-order mark. Pass ${option}.`);
    }
    this.encoding = encoding;
    this.markLength = mark.length / 2;
    this.splittable = !this.compressed && !this.isStateful;
  }

  /** The start of the first line after `position`, or 0 for 0: Hadoop's rule, so partitions match Spark's. */
  lineStart(position: number): number {
    if (position === 0) return 0;
    let offset = position;
    for (const chunk of byteChunks(this.input, position, this.file.size)) {
      const lf = chunk.indexOf(LF);
      const cr = (lf < 0 ? chunk : chunk.subarray(0, lf)).indexOf(CR);
      if (cr >= 0) return offset + cr + (readAt(this.input, offset + cr + 1, 1)[0] === LF ? 2 : 1);
      if (lf >= 0) return offset + lf + 1;
      offset += chunk.length;
      if (offset - position > MAX_RECORD_BYTES) throw this.tooLong(position);
    }
    return this.file.size;
  }

  /** The lines of a split. */
  blocksOf(range: LineRange): Generator<Block> {
    if (!this.splittable) return this.blocks(0, this.file.size);
    return this.blocks(this.lineStart(range.start), this.lineStart(range.end));
  }

  /** The lines that follow a split. */
  blocksAfter(range: LineRange): Iterable<Block> {
    return this.splittable ? this.blocks(this.lineStart(range.end), this.file.size) : [];
  }

  /** All of the text, in pieces that may end anywhere. */
  *pieces(): Generator<string> {
    const decoder = new TextDecoder(this.isStateful ? "utf-8" : this.encoding, { fatal: true, ignoreBOM: true });
    try {
      for (const chunk of this.bytes(0, this.file.size)) yield decoder.decode(chunk, { stream: true });
      yield decoder.decode();
    } catch (error) {
      if (!(error instanceof TypeError)) throw error;
      // Reading by lines meets the same bytes, and can say where they are.
      for (const _ of this.blocks(0, this.file.size));
      throw this.undecodable(null);
    }
  }

  /** The start of the text, which may end anywhere. */
  head(): string {
    let text = "";
    for (const piece of this.pieces()) {
      text += piece;
      if (text.length > HEAD_BYTES) break;
    }
    return text;
  }

  /** The first lines, and whether they are all. */
  headLines(): { text: string; complete: boolean } {
    let text = "";
    for (const block of this.blocks(0, this.file.size)) {
      if (text.length > HEAD_BYTES || text.length + block.text.length > MAX_HEAD_BYTES)
        return { text, complete: false };
      text += block.text;
    }
    return { text, complete: true };
  }

  /** An error some `lines` below the start of a block. Lines are counted only now, by reading the file again. */
  errorAt(offset: number, lines: number, problem: string): FileFormatError {
    let line = 1 + lines;
    let left = offset - this.firstOffset(0);
    let afterCr = false;
    for (const chunk of left > 0 ? this.bytes(0, this.file.size) : []) {
      const text = chunk.toString("latin1", 0, Math.min(left, chunk.length));
      line += countLineBreaks(text) - Number(afterCr && text.startsWith("\n"));
      afterCr = text.endsWith("\r");
      left -= chunk.length;
      if (left <= 0) break;
    }
    return new FileFormatError(this.file.path, line, problem);
  }

  /** Whether the bytes of CR and LF can also be part of other characters. */
  private get isStateful(): boolean {
    return /^(utf-16|iso-2022)/.test(this.encoding);
  }

  private firstOffset(start: number): number {
    return this.splittable ? Math.max(start, this.markLength) : 0;
  }

  private storedBytes(): Generator<Buffer, undefined> {
    const chunks = byteChunks(this.input, 0, this.file.size);
    return this.compressed ? gunzip(chunks, this.file.path) : chunks;
  }

  /** Bytes in which CR and LF always end a line, without the byte-order mark, at most a block at a time. */
  private *bytes(start: number, end: number): Generator<Buffer> {
    const chunks = this.splittable ? byteChunks(this.input, this.firstOffset(start), end) : this.wholeFile();
    for (const chunk of chunks) {
      for (let at = 0; at < chunk.length; at += BLOCK_BYTES) yield chunk.subarray(at, at + BLOCK_BYTES);
    }
  }

  private *wholeFile(): Generator<Buffer> {
    const decoder = this.isStateful ? new TextDecoder(this.encoding, { fatal: true, ignoreBOM: true }) : null;
    let skip = this.markLength;
    try {
      for (const chunk of this.storedBytes()) {
        const rest = chunk.subarray(skip);
        skip = Math.max(0, skip - chunk.length);
        yield decoder ? Buffer.from(decoder.decode(rest, { stream: true })) : rest;
      }
      decoder?.decode();
    } catch (error) {
      throw error instanceof TypeError ? this.undecodable(null) : error;
    }
  }

  private *blocks(start: number, end: number): Generator<Block> {
    let offset = this.firstOffset(start);
    let held: Buffer[] = [];
    let heldBytes = 0;
    for (const chunk of this.bytes(start, end)) {
      const cut = afterLastLine(chunk);
      if (cut > 0) {
        const lines = heldBytes > 0 ? Buffer.concat([...held, chunk.subarray(0, cut)]) : chunk.subarray(0, cut);
        yield* this.decode(lines, offset);
        offset += lines.length;
        held = [];
        heldBytes = 0;
      }
      held.push(chunk.subarray(cut));
      heldBytes += chunk.length - cut;
      if (heldBytes > MAX_RECORD_BYTES) throw this.tooLong(offset);
    }
    if (heldBytes > 0) yield* this.decode(Buffer.concat(held), offset);
  }

  /** The lines above a bad one are given before its error, since the reader may find an earlier fault in them. */
  private *decode(bytes: Buffer, offset: number): Generator<Block> {
    const text = this.tryDecode(bytes);
    if (text !== null) return yield { text, offset };
    const lines = bytes.toString("latin1").match(/[^\r\n]*(?:\r\n?|\n|$)/g) ?? [];
    const decoded = lines.map((line) => this.tryDecode(Buffer.from(line, "latin1")));
    const bad = decoded.indexOf(null);
    if (bad > 0) yield { text: decoded.slice(0, bad).join(""), offset };
    throw this.undecodable({ offset, lines: bad });
  }

  private tryDecode(bytes: Buffer): string | null {
    if (isAscii(bytes)) return bytes.toString("latin1");
    if (this.encoding === "utf-8" || this.isStateful) return isUtf8(bytes) ? bytes.toString() : null;
    const decoder = new TextDecoder(this.encoding, { fatal: true });
    try {
      // Without `stream`, some Node versions read windows-1252 as Latin-1, and lose the euro sign.
      return decoder.decode(bytes, { stream: true }) + decoder.decode();
    } catch {
      return null;
    }
  }

  private undecodable(place: { offset: number; lines: number } | null): FileFormatError {
    const problem =
      `this is not valid ${this.encoding.toUpperCase()}. Name the file's encoding with the encoding option, ` +
      'such as { encoding: "windows-1252" } for a file that Excel saved in Western Europe or the Americas.';
    return place
      ? this.errorAt(place.offset, place.lines, problem)
      : new FileFormatError(this.file.path, null, problem);
  }

  private tooLong(offset: number): FileFormatError {
    const limit = inMebibytes(MAX_RECORD_BYTES);
    return this.errorAt(offset, 0, `this line is longer than the limit of ${limit}. Break it into shorter lines.`);
  }
}
