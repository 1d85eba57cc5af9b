// A WebAssembly kernel, and room in its memory.

import { readFileSync } from "node:fs";
import { type Block, capacityOf, rowsOf, strideOf } from "./blocks.js";

interface Exports {
  readonly memory: { readonly buffer: ArrayBuffer; grow(pages: number): void };
}

/** The functions of arrange.wat. */
interface Arranger {
  padRows(from: number, to: number, count: number, rowBytes: number): void;
  joinColumns(from: number, to: number, count: number, rowBytes: number, columnBytes: number): void;
}

/** Two modules that share a memory. */
interface Instances {
  readonly kernel: Exports;
  readonly arranger: Arranger;
}

// Node has this global, and its type is only in the DOM library.
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object, imports: object) => { exports: unknown };
};

const PAGE_BYTES = 65_536;
const CACHE_LINE_BYTES = 64;
/** A kernel has the start of its memory for its own use. */
const KERNEL_BYTES = 256;
/** A memory cannot shrink, so one that has grown past this is not used again. */
const MOST_KEPT_BYTES = 32 * 2 ** 20;

const modules = new Map<string, object>();
const idle = new Map<string, Instances>();

function instantiate<T>(file: string, imports: object = {}): T {
  const module = modules.get(file) ?? new WebAssembly.Module(readFileSync(new URL(`../${file}`, import.meta.url)));
  modules.set(file, module);
  return new WebAssembly.Instance(module, imports).exports as T;
}

function instancesOf(file: string): Instances {
  const kernel = instantiate<Exports>(file);
  return { kernel, arranger: instantiate<Arranger>("arrange.wasm", { kernel }) };
}

/** About how many numbers can be copied in order in the time that one jump in memory takes. */
const NUMBERS_PER_JUMP = 40;

function copyRows(rows: Float64Array, length: number, list: Int32Array, target: Float64Array, stride: number): void {
  for (let i = 0; i < list.length; i += 2) {
    target.set(rows.subarray(list[i] * length, (list[i] + 1) * length), list[i] * stride);
  }
}

function copyFromColumns(
  columns: readonly Float64Array[],
  list: Int32Array,
  target: Float64Array,
  stride: number,
): void {
  for (let j = 0; j < columns.length; j++) {
    const column = columns[j];
    for (let i = 0; i < list.length; i += 2) target[list[i] * stride + j] = column[list[i]];
  }
}

/** Places are addresses in bytes. A view of the memory lasts only until the next `reserve`. */
export class Workspace<Kernel> {
  readonly kernel: Kernel & Exports;
  /** Where `load` puts a block's points. */
  readonly points: number;
  readonly #arranger: Arranger;
  /** Room for a lent block as it comes, with a column for each number of a row. */
  readonly #staging: number;
  readonly #columnBytes: number;
  /** The whole memory. Asking the kernel for its buffer is slow. */
  #buffer!: ArrayBuffer;
  #memory!: Float64Array;
  #end = KERNEL_BYTES;

  /** `file` is the kernel's name in the `ml` folder. */
  constructor(
    private readonly file: string,
    dimension: number,
  ) {
    const { kernel, arranger } = idle.get(file) ?? instancesOf(file);
    idle.delete(file);
    this.kernel = kernel as Kernel & Exports;
    this.#arranger = arranger;
    this.points = this.reserve(8 * capacityOf(dimension) * strideOf(dimension));
    this.#columnBytes = 8 * capacityOf(dimension);
    this.#staging = this.reserve(this.#columnBytes * strideOf(dimension));
  }

  /** Gives the address of that many zeros. */
  reserve(bytes: number): number {
    const { memory } = this.kernel;
    const address = this.#end;
    this.#end += Math.ceil(bytes / CACHE_LINE_BYTES) * CACHE_LINE_BYTES;
    const missing = this.#end - memory.buffer.byteLength;
    if (missing > 0) memory.grow(Math.ceil(missing / PAGE_BYTES));
    this.#buffer = memory.buffer;
    this.#memory = new Float64Array(this.#buffer);
    this.#memory.fill(0, address / 8, this.#end / 8);
    return address;
  }

  /** Gives the address of a copy, which a zero follows if the numbers do not fill their last vector. */
  store(numbers: Float64Array | Int32Array): number {
    const address = this.reserve(numbers.byteLength + 8);
    (numbers instanceof Float64Array ? this.doubles(address, numbers.length) : this.words(address, numbers.length)).set(
      numbers,
    );
    return address;
  }

  /** Puts the block's points at `points`, as padded rows. */
  load(block: Block): void {
    const { count, dimension } = block;
    const rowBytes = 8 * strideOf(dimension);
    if ("numbers" in block) this.#write(this.points, rowsOf(block));
    else if (block.rows && dimension === strideOf(dimension)) this.#write(this.points, block.rows);
    else if (block.rows) {
      this.#write(this.#staging, block.rows);
      this.#arranger.padRows(this.#staging, this.points, count, rowBytes);
    } else {
      const column = (j: number): number => this.#staging + j * this.#columnBytes;
      for (let j = 0; j < dimension; j++) this.#write(column(j), block.coordinates[j]);
      if (dimension < strideOf(dimension)) this.doubles(column(dimension), count).fill(0);
      this.#arranger.joinColumns(this.#staging, this.points, count, rowBytes, this.#columnBytes);
    }
  }

  /** Like `load`, but it may leave out the points whose indexes are not in `list`, which has one in every other word. */
  loadSome(block: Block, list: Int32Array): void {
    const { count, dimension } = block;
    const isPacked = "numbers" in block;
    const rows = isPacked ? rowsOf(block) : block.rows;
    const jumps = rows ? 2 : dimension;
    if ((list.length / 2) * (jumps * NUMBERS_PER_JUMP + dimension) > count * dimension) {
      this.load(block);
      return;
    }
    const stride = strideOf(dimension);
    const target = this.doubles(this.points, count * stride);
    if (dimension < stride) for (let i = 0; i < list.length; i += 2) target[list[i] * stride + dimension] = 0;
    if (rows) copyRows(rows, isPacked ? stride : dimension, list, target, stride);
    else if (!isPacked) copyFromColumns(block.coordinates, list, target, stride);
  }

  #write(address: number, numbers: Float64Array): void {
    this.#memory.set(numbers, address / 8);
  }

  doubles(address: number, length: number): Float64Array {
    return new Float64Array(this.#buffer, address, length);
  }

  words(address: number, length: number): Int32Array {
    return new Int32Array(this.#buffer, address, length);
  }

  /** Lets the next workspace have this memory, which is quicker than a new one. */
  close(): void {
    const { kernel } = this;
    if (kernel.memory.buffer.byteLength <= MOST_KEPT_BYTES) idle.set(this.file, { kernel, arranger: this.#arranger });
  }
}
