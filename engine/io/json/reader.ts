import { FileFormatError } from "../errors.js";
import { isStruct } from "../fields.js";
import type { InputFile } from "../file-system.js";
import { inMebibytes, MAX_RECORD_BYTES } from "../limits.js";
import type { Chunks, JsonSplit } from "../source.js";
import { splitLines, TextInput } from "../text/input.js";
import { parseJson } from "./parse.js";

function invalid(error: unknown): string {
  return `this is not valid JSON (${(error as Error).message}).`;
}

function isJson(text: string): boolean {
  try {
    parseJson(text);
    return true;
  } catch {
    return false;
  }
}

export function jsonLayoutOf(path: string, head: string, array: boolean | undefined): JsonSplit["layout"] {
  if (array) return "array";
  const [first = "", ...rest] = splitLines(head.trim());
  const lineByLine = isJson(first);
  const namedLines = /\.(jsonl|ndjson)(\.gz)?$|[\\/]part-\d{5}[^\\/]*$/i.test(path);
  // A lone line such as ["a", 1] is one record if the file's name says so, and otherwise an array of two.
  if (first.startsWith("[") && array === undefined) {
    const isArray = rest.length > 0 ? !lineByLine : !namedLines;
    if (isArray) return "array";
  }
  return lineByLine || rest.length === 0 ? "lines" : "values";
}

function* readJsonLines(file: TextInput, split: JsonSplit): Generator<unknown[]> {
  for (const block of file.blocksOf(split)) {
    const chunk: unknown[] = [];
    splitLines(block.text).forEach((line, index) => {
      if (line[0] !== "{" && line.trim() === "") return;
      try {
        chunk.push(parseJson(line));
      } catch (error) {
        throw file.errorAt(block.offset, index, `${invalid(error)} Each line must hold one whole value.`);
      }
    });
    yield chunk;
  }
}

/** Cuts a stream of text into values, by following strings and brackets. Parsing each value checks the rest. */
class ValueCutter {
  private depth = 0;
  private inString = false;
  private escaped = false;
  private line = 1;
  /** What must come next outside a value, if anything. */
  private expects: "[" | "first" | "element" | "end" | null;
  /** The text so far of the value being cut, and the line where it starts. */
  private value: { text: string; line: number } | null = null;

  constructor(
    private readonly path: string,
    private readonly array: boolean,
  ) {
    this.expects = array ? "[" : null;
  }

  push(text: string): unknown[] {
    const values: unknown[] = [];
    let start = 0;
    for (let at = 0; at < text.length; at++) {
      const character = text[at];
      if (character === "\n") this.line++;
      if (!this.value) {
        if (!this.startsValue(character)) continue;
        this.value = { text: "", line: this.line };
        start = at;
      }
      if (this.inString) {
        this.inString = this.escaped || character !== '"';
        this.escaped = !this.escaped && character === "\\";
      } else if (character === '"') this.inString = true;
      else if (character === "{" || character === "[") this.depth++;
      else if (this.depth > 0) {
        if (character !== "}" && character !== "]") continue;
        if (--this.depth === 0 && !this.array) values.push(this.finish(this.value, text.slice(start, at + 1)));
      } else if (this.array ? character === "," || character === "]" : character === "\n") {
        values.push(this.finish(this.value, text.slice(start, at)));
        if (this.array) this.expects = character === "," ? "element" : "end";
      }
    }
    if (this.value) this.value.text += text.slice(start);
    if (this.value && this.value.text.length > MAX_RECORD_BYTES) {
      const limit = inMebibytes(MAX_RECORD_BYTES);
      const problem = `this value is longer than the limit of ${limit}. Save its records one a line.`;
      throw new FileFormatError(this.path, this.value.line, problem);
    }
    return values;
  }

  end(): unknown[] {
    if (this.array && this.expects !== "end" && this.expects !== "[") {
      throw new FileFormatError(
        this.path,
        this.value?.line ?? this.line,
        "the file ends before its array does. Is it cut short?",
      );
    }
    return this.value ? [this.finish(this.value, "")] : [];
  }

  private startsValue(character: string): boolean {
    if (character === " " || character === "\n" || character === "\r" || character === "\t") return false;
    if (this.expects === "end" || (this.expects === "[" && character !== "[")) {
      const problem = "this is outside the file's array. If each line is a record, pass { array: false }.";
      throw new FileFormatError(this.path, this.line, problem);
    }
    if (this.expects !== "[" && !(this.expects === "first" && character === "]")) return true;
    this.expects = this.expects === "[" ? "first" : "end";
    return false;
  }

  private finish(value: { text: string; line: number }, rest: string): unknown {
    this.value = null;
    try {
      return parseJson(value.text + rest);
    } catch (error) {
      throw new FileFormatError(this.path, value.line, invalid(error));
    }
  }
}

function* readValues(input: InputFile, split: JsonSplit): Chunks {
  const file = new TextInput(input, split);
  if (split.layout === "lines") return yield* readJsonLines(file, split);
  const cutter = new ValueCutter(split.path, split.layout === "array");
  for (const piece of file.pieces()) yield cutter.push(piece);
  yield cutter.end();
}

export function* readJson(input: InputFile, split: JsonSplit): Chunks {
  if (split.constants.length === 0) return yield* readValues(input, split);
  const withConstants = (value: unknown): object => {
    if (!isStruct(value)) {
      throw new FileFormatError(
        split.path,
        null,
        "a value here is not an object, so it cannot take its folders' fields.",
      );
    }
    return { ...value, ...Object.fromEntries(split.constants.filter(([name]) => !Object.hasOwn(value, name))) };
  };
  for (const chunk of readValues(input, split)) yield chunk.map(withConstants);
}
