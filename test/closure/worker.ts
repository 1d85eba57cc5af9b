import { fork } from "node:child_process";
import { once } from "node:events";
import { runInThisContext } from "node:vm";
import { afterAll } from "vitest";
import { mergeAccumulatorUpdates } from "#engine/closure/accumulator.js";
import { capture, collectClasses } from "#engine/closure/capture.js";
import { decodeValues, encodeValues } from "#engine/values/value-codec.js";

/** Starts a worker process that lasts as long as the test file. */
export function startWorker(...args) {
  const child = fork(new URL("fixtures/worker.mjs", import.meta.url), args, {
    serialization: "advanced",
    execArgv: ["--allow-natives-syntax"],
  });
  afterAll(() => child.kill());

  /** Runs one task: `records`, or the encoded `input`, through captured functions. */
  async function task(steps, { records = [0], input = null, extra = [], foreach = false, forget = [] } = {}) {
    const data = collectClasses(() => input ?? encodeValues(records));
    const parts = [...steps, ...extra, data];
    const classes = parts.flatMap((part) => part.classes);
    child.send({
      closures: [...steps.map((step) => step.closure), ...classes, ...parts.flatMap((part) => part.broadcasts())],
      classes: classes.map((closure) => closure.id),
      steps: steps.map((step) => step.closure.id),
      input: data.result,
      foreach,
      forget,
    });
    const [{ output, updates, failure }] = await once(child, "message");
    if (failure) throw Object.assign(new Error(failure.message), failure);
    if (updates) mergeAccumulatorUpdates(updates);
    return decodeValues(output);
  }

  const run = async (fn, record: unknown = 0) => (await task([capture(fn, "map")], { records: [record] }))[0];
  const foreach = (fn, records = [0]) => task([capture(fn, "foreach")], { records, foreach: true });
  return { task, run, foreach };
}

/** Runs code as the kernel runs a cell, with no test transform in between. */
export function cell(number, code, $cell = {}) {
  return runInThisContext(`"use strict"; (($cell) => {${code}\n})`, { filename: `/notebook/In[${number}]` })($cell);
}
