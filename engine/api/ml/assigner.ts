// Runs the WebAssembly kernel of assign.wat over blocks of points.

import { readFileSync } from "node:fs";
import { type PointBlock, raggedError, TILE } from "./points.js";

interface Kernel {
  readonly memory: { readonly buffer: ArrayBuffer; grow(pages: number): void };
  assign(
    tiles: number,
    count: number,
    dimension: number,
    centers: number,
    k: number,
    labels: number,
    distances: number,
  ): void;
  accumulate(tiles: number, count: number, dimension: number, rows: number, labels: number, distances: number): number;
}

// Node has this global, and its type is only in the DOM library.
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object) => { exports: Kernel };
};

const PAGE_BYTES = 65_536;

let loaded: Kernel | undefined;

function loadKernel(): Kernel {
  loaded ??= new WebAssembly.Instance(new WebAssembly.Module(readFileSync(new URL("./assign.wasm", import.meta.url))))
    .exports;
  return loaded;
}

/** Finds the nearest centre of each point. There is one kernel memory, so only the newest assigner is usable. */
export class Assigner {
  /** The sum of the squared distances of the points added so far. */
  cost = 0;
  readonly #kernel = loadKernel();
  readonly #k: number;
  readonly #dimension: number;
  // Where each part of the memory starts, in doubles. The centres are at 0.
  readonly #rows: number;
  readonly #tiles: number;
  #labels = 0;
  #distances = 0;
  #doubles = new Float64Array(0);
  #words = new Int32Array(0);

  constructor(centers: readonly (readonly number[])[]) {
    this.#k = centers.length;
    this.#dimension = centers[0].length;
    this.#rows = this.#k * this.#dimension;
    this.#tiles = Math.ceil((this.#rows + this.#k * (this.#dimension + 1)) / TILE) * TILE;
    this.#reserve(this.#tiles);
    for (const [c, center] of centers.entries()) this.#doubles.set(center, c * this.#dimension);
    this.#doubles.fill(0, this.#rows, this.#tiles);
  }

  /** Assigns a block's points and adds them to the totals. `label` and `distance` then speak of this block. */
  add({ count, dimension, tiles }: PointBlock): void {
    if (dimension !== this.#dimension) throw raggedError(this.#dimension, dimension);
    const padded = tiles.length / dimension;
    this.#labels = this.#tiles + tiles.length;
    this.#distances = this.#labels + padded;
    this.#reserve(this.#distances + padded);
    this.#doubles.set(tiles, this.#tiles);
    // A point whose distances all overflow keeps this label.
    this.#doubles.fill(0, this.#labels, this.#distances);
    const [at, labels, distances] = [8 * this.#tiles, 8 * this.#labels, 8 * this.#distances];
    this.#kernel.assign(at, padded / TILE, dimension, 0, this.#k, labels, distances);
    this.cost += this.#kernel.accumulate(at, count, dimension, 8 * this.#rows, labels, distances);
  }

  label(point: number): number {
    return this.#words[2 * (this.#labels + point)];
  }

  distance(point: number): number {
    return this.#doubles[this.#distances + point];
  }

  /** A row for each centre: the sum of each coordinate over its points, and then their count. */
  rows(): Float64Array {
    return this.#doubles.slice(this.#rows, this.#rows + this.#k * (this.#dimension + 1));
  }

  #reserve(doubles: number): void {
    if (doubles <= this.#doubles.length) return;
    const { memory } = this.#kernel;
    memory.grow(Math.max(0, Math.ceil((8 * doubles - memory.buffer.byteLength) / PAGE_BYTES)));
    this.#doubles = new Float64Array(memory.buffer);
    this.#words = new Int32Array(memory.buffer);
  }
}
