import { Inflate } from "pako";
import { FileFormatError } from "./errors.js";
import type { FileSystem, InputFile } from "./file-system.js";
import { checkVersion } from "./file-version.js";
import type { FileVersion } from "./source.js";

const FIRST_READ_BYTES = 64 * 1024;
const READ_BYTES = 1024 * 1024;
/** Deflate expands at most a thousandfold, so this bounds what one step of decompression holds. */
const INFLATE_STEP_BYTES = 16 * 1024;

/** Runs a reader on the open file, and fails if the file is another version before or after. */
export function* reading<T>(fs: FileSystem, file: FileVersion, read: (input: InputFile) => Iterable<T>): Generator<T> {
  checkVersion(fs, file);
  const input = fs.open(file.path);
  try {
    yield* read(input);
  } finally {
    input.close();
    // A rewrite also explains whatever else went wrong, so this error takes the place of any other.
    checkVersion(fs, file);
  }
}

export function probe<T>(fs: FileSystem, file: FileVersion, read: (input: InputFile) => T): T {
  const [result] = [...reading(fs, file, (input) => [read(input)])];
  return result;
}

/** The whole of a file that a program keeps its books in, as UTF-8. */
export function readSmallFile(fs: FileSystem, file: FileVersion): string {
  return probe(fs, file, (input) => readAt(input, 0, file.size).toString());
}

/** Up to `length` bytes, in memory of their own. */
export function readAt(input: InputFile, position: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafeSlow(length);
  return buffer.subarray(0, input.read(buffer, position));
}

/** A range of a file. Reads start small, since many callers want only the first line. */
export function* byteChunks(input: InputFile, start: number, end: number): Generator<Buffer> {
  for (let position = start, size = FIRST_READ_BYTES; position < end; size = Math.min(size * 4, READ_BYTES)) {
    const chunk = readAt(input, position, Math.min(size, end - position));
    if (chunk.length === 0) return;
    position += chunk.length;
    yield chunk;
  }
}

/** Decompresses every member of a gzip or zlib file, and checks their lengths and checksums. */
export function* gunzip(chunks: Iterable<Buffer>, path: string): Generator<Buffer> {
  const damaged = (why: string): Error =>
    new FileFormatError(path, null, `the gzip data is damaged or cut short (${why}). Fetch or compress it again.`);
  const output: Buffer[] = [];
  let inflater: Inflate | null = null;
  let stream = { avail_in: 0 };
  for (const chunk of chunks) {
    for (let at = 0; at < chunk.length; ) {
      if (!inflater) {
        // Tape archives pad a file with zeros.
        while (chunk[at] === 0) at++;
        if (at === chunk.length) break;
        inflater = new Inflate();
        inflater.onStart = (started) => {
          stream = started;
        };
        inflater.onData = (bytes) => output.push(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
      }
      const step = chunk.subarray(at, at + INFLATE_STEP_BYTES);
      if (!inflater.push(step)) throw damaged(inflater.msg);
      at += step.length - stream.avail_in;
      if (inflater.ended) inflater = null;
      yield* output.splice(0);
    }
  }
  if (inflater) throw damaged("it ends early");
}
