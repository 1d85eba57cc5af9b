import { probe } from "../bytes.js";
import type { FileStatus, FileSystem } from "../file-system.js";
import { byteRanges, type Range, versionOf } from "../ranges.js";
import type { TextFile } from "../source.js";
import { TextInput } from "./input.js";

export function textFileOf(file: FileStatus, encoding: string | undefined): TextFile {
  return { ...versionOf(file), encoding: new TextDecoder(encoding).encoding };
}

export function probeText<T>(fs: FileSystem, file: TextFile, look: (text: TextInput) => T): T {
  return probe(fs, file, (input) => look(new TextInput(input, file)));
}

/** The byte ranges of a text file. `splittable` is asked only if it matters, since the answer needs a read. */
export function lineRanges(file: TextFile, step: number, splittable: () => boolean): Range[] {
  const ranges = byteRanges(file.size, step);
  return ranges.length <= 1 || splittable() ? ranges : [{ start: 0, end: file.size }];
}
