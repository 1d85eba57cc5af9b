import { probe } from "../bytes.js";
import { FileFormatError } from "../errors.js";
import type { FileSystem, InputFile } from "../file-system.js";
import { inMebibytes, MAX_WHOLE_FILE_BYTES } from "../limits.js";
import type { LineRange, TextFile } from "../source.js";
import { splitLines, TextInput } from "./input.js";

export function* readLines(input: InputFile, range: LineRange): Generator<string[]> {
  for (const block of new TextInput(input, range).blocksOf(range)) yield splitLines(block.text);
}

function wholeText(input: InputFile, file: TextFile): string {
  const pieces: string[] = [];
  let length = 0;
  for (const piece of new TextInput(input, file).pieces()) {
    pieces.push(piece);
    length += piece.length;
    if (Math.max(length, file.size) > MAX_WHOLE_FILE_BYTES) {
      const limit = inMebibytes(MAX_WHOLE_FILE_BYTES);
      throw new FileFormatError(file.path, null, `wholeTextFiles reads files of up to ${limit}. Use sc.textFile.`);
    }
  }
  return pieces.join("");
}

export function* readWholeFiles(fs: FileSystem, files: readonly TextFile[]): Generator<[string, string][]> {
  for (const file of files) yield [[file.path, probe(fs, file, (input) => wholeText(input, file))]];
}
