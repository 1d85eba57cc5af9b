import { NativeDate } from "./dates.js";
import { Instant } from "./instant.js";

/** The capacity of each cache of generated code. Keeping code keeps it optimised. */
export const MOST_COMPILED = 512;

let compiled = 0;

/** Compiles a function expression, which may name `Instant`. Its optimiser feedback is its own, even if the same text was compiled before. */
export function compile<F>(source: string): F {
  // V8 shares code and feedback between equal sources, which the serial number prevents.
  return new Function("Date", "Instant", `"use strict"; /* ${compiled++} */ return ${source}`)(NativeDate, Instant);
}

/**
 * Keeps V8 from inlining a function that a hot loop seldom calls. Inlined, it would use up the loop's allowance,
 * lengthen each compilation, and cause another whenever it met a new type.
 */
export const outOfLine = <F extends (...args: never[]) => unknown>(fn: F): F => new Proxy(fn, {});
