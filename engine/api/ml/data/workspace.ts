// A WebAssembly kernel, and room in its memory.

import { readFileSync } from "node:fs";
import { capacityOf, type PointBlock, rowsOf, strideOf } from "./blocks.js";

interface Exports {
  readonly memory: { readonly buffer: ArrayBuffer; grow(pages: number): void };
}

// Node has this global, and its type is only in the DOM library.
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object) => { exports: Exports };
};

const PAGE_BYTES = 65_536;
const CACHE_LINE_BYTES = 64;
/** A kernel has the start of its memory for its own use. */
const KERNEL_BYTES = 256;
/** A memory cannot shrink, so one that has grown past this is not used again. */
const MOST_KEPT_BYTES = 32 * 2 ** 20;

const modules = new Map<string, object>();
const idle = new Map<string, Exports>();

function instantiate(file: string): Exports {
  const module = modules.get(file) ?? new WebAssembly.Module(readFileSync(new URL(`../${file}`, import.meta.url)));
  modules.set(file, module);
  return new WebAssembly.Instance(module).exports;
}

/** Places are addresses in bytes. A view of the memory lasts only until the next `reserve`. */
export class Workspace<Kernel> {
  readonly kernel: Kernel & Exports;
  /** Where `load` puts a block's points. */
  readonly points: number;
  #end = KERNEL_BYTES;

  /** `file` is the kernel's name in the `ml` folder. */
  constructor(
    private readonly file: string,
    dimension: number,
  ) {
    this.kernel = (idle.get(file) ?? instantiate(file)) as Kernel & Exports;
    idle.delete(file);
    this.points = this.reserve(8 * capacityOf(dimension) * strideOf(dimension));
  }

  /** Gives the address of that many zeros. */
  reserve(bytes: number): number {
    const { memory } = this.kernel;
    const address = this.#end;
    this.#end += Math.ceil(bytes / CACHE_LINE_BYTES) * CACHE_LINE_BYTES;
    const missing = this.#end - memory.buffer.byteLength;
    if (missing > 0) memory.grow(Math.ceil(missing / PAGE_BYTES));
    new Uint8Array(memory.buffer, address, bytes).fill(0);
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

  load(block: PointBlock): void {
    const rows = rowsOf(block);
    this.doubles(this.points, rows.length).set(rows);
  }

  doubles(address: number, length: number): Float64Array {
    return new Float64Array(this.kernel.memory.buffer, address, length);
  }

  words(address: number, length: number): Int32Array {
    return new Int32Array(this.kernel.memory.buffer, address, length);
  }

  /** Lets the next workspace have this memory, which is quicker than a new one. */
  close(): void {
    if (this.kernel.memory.buffer.byteLength <= MOST_KEPT_BYTES) idle.set(this.file, this.kernel);
  }
}
