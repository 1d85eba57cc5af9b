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

/** Places are addresses in bytes. A view of the memory lasts only until the next `reserve`. */
export class Workspace<Kernel> {
  readonly kernel: Kernel & Exports;
  /** Where `load` puts a block's points. */
  readonly points: number;
  readonly #arranger: Arranger;
  /** Room for a lent block as it comes, with a column for each number of a row. */
  readonly #staging: number;
  readonly #columnBytes: number;
  /** The whole memory. */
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
    this.#memory = new Float64Array(memory.buffer);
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

  #write(address: number, numbers: Float64Array): void {
    this.#memory.set(numbers, address / 8);
  }

  doubles(address: number, length: number): Float64Array {
    return new Float64Array(this.kernel.memory.buffer, address, length);
  }

  words(address: number, length: number): Int32Array {
    return new Int32Array(this.kernel.memory.buffer, address, length);
  }

  /** Lets the next workspace have this memory, which is quicker than a new one. */
  close(): void {
    const { kernel } = this;
    if (kernel.memory.buffer.byteLength <= MOST_KEPT_BYTES) idle.set(this.file, { kernel, arranger: this.#arranger });
  }
}
