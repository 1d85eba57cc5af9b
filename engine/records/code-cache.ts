const MOST_ENTRIES = 512;

let compiled = 0;

/** Compiles a function expression. Its optimiser feedback is its own, even if the same text was compiled before. */
export function compile<F>(source: string): F {
  // V8 shares code and feedback between equal sources, which the serial number prevents.
  return new Function(`"use strict"; /* ${compiled++} */ return ${source}`)();
}

/**
 * Keeps V8 from inlining a function that a hot loop seldom calls. Inlined, it would use up the loop's allowance,
 * lengthen each compilation, and cause another whenever it met a new type.
 */
export const outOfLine = <F extends (...args: never[]) => unknown>(fn: F): F => new Proxy(fn, {});

/** Generated code by key. Keeping it keeps it optimised; the least recently used is dropped. */
export class CodeCache<T> {
  readonly #entries = new Map<string, T>();

  get size(): number {
    return this.#entries.size;
  }

  has(key: string): boolean {
    return this.#entries.has(key);
  }

  get(key: string, generate: () => T): T {
    const entry = this.#entries.get(key) ?? generate();
    this.#entries.delete(key);
    this.#entries.set(key, entry);
    if (this.#entries.size > MOST_ENTRIES) this.#entries.delete(this.#entries.keys().next().value as string);
    return entry;
  }
}
