import { createHash } from "node:crypto";
import * as os from "node:os";
import path, { basename } from "node:path";
import process from "node:process";
import { promisify } from "node:util";
import { runInThisContext } from "node:vm";
import { describe, expect, test } from "vitest";
import { formatSite } from "#engine/closure/call-site.js";
import { capture } from "#engine/closure/capture.js";
import { cell, startWorker } from "./worker.js";

const { run, task, foreach } = startWorker();
const sizeOf = (fn) => capture(fn, "map").closure.bytes.length;
const refusal = (fn) => {
  try {
    capture(fn, "map");
  } catch (error) {
    return error.message;
  }
  return "accepted";
};

describe("variables", () => {
  test("are copied at the call", async () => {
    let factor = 2;
    const offsets = [1];
    const captured = capture((x) => x * factor + offsets[0], "map");
    factor = 10;
    offsets[0] = 100;
    expect(await task([captured], { records: [1, 2] })).toEqual([3, 5]);
  });

  test("of one name in different scopes stay apart", async () => {
    const times = (k) => (x) => x * k;
    const [double, triple, k] = [times(2), times(3), 100];
    expect(await run((x) => double(x) + triple(x) + k, 1)).toBe(105);
  });

  test("may shadow a standard global, or be a global of the user's", async () => {
    const fn = cell(1, "const Math = { abs: () => 'mine' }; return () => [Math.abs(), tuning, typeof window]");
    globalThis.tuning = 7;
    expect(await run(fn)).toEqual(["mine", 7, "undefined"]);
    expect(refusal(() => globalThis.tuning)).toContain("reads globalThis.tuning, which executors lack");
    delete globalThis.tuning;
  });

  test("are fresh in every task", async () => {
    const seen = [];
    const captured = capture((x) => seen.push(x), "map");
    expect(await task([captured], { records: [1, 2] })).toEqual([1, 2]);
    expect(await task([captured], { records: [1, 2] })).toEqual([1, 2]);
  });

  test("keep sharing, cycles, getters, symbols and prototypes", async () => {
    const key = Symbol("key");
    const defaults = { unit: "m" };
    const ring = Object.assign(Object.create(defaults), { [key]: 1, size: 2 });
    defaults.child = ring;
    const shape = {
      ring,
      get area() {
        return this.ring.size ** 2;
      },
    };
    const fn = () => {
      ring.size = 3;
      return [shape.area, ring[key], ring.unit, ring.child === ring];
    };
    expect(await run(fn)).toEqual([9, 1, "m", true]);
  });

  test("are reported by size", () => {
    const model = { weights: new Float64Array(1000), bias: 1 };
    const { largest } = capture((i) => model.weights[i] + model.bias, "map");
    expect(largest.path).toBe("model.weights");
    expect(largest.bytes).toBeGreaterThan(8000);
  });
});

describe("only what is used", () => {
  test("of a scope, an object or the cells is sent", async () => {
    const unused = "x".repeat(1e6);
    const settings = { unused, weak: new WeakSet(), inner: { k: 3, unused }, twice: (x) => 2 * x };
    const fn = (x) => settings.twice(x) * settings.inner.k;
    expect(sizeOf(fn)).toBeLessThan(1000);
    expect(await run(fn, 1)).toBe(6);
    expect(sizeOf(cell(1, "return (x) => x * $cell.k", { k: 2, unused }))).toBeLessThan(1000);
  });

  test("includes the receiver of a method that needs it", async () => {
    const scale = {
      k: 4,
      apply(x) {
        return x * this.k;
      },
    };
    expect(await run((x) => scale.apply(x), 2)).toBe(8);
  });

  test("never splits an object that another function changes", async () => {
    const state = { n: 0 };
    const read = () => state.n;
    const write = () => Object.assign(state, { n: 5 });
    expect(await run(() => [read(), write().n, read()])).toEqual([0, 5, 5]);
  });
});

describe("functions", () => {
  test("may be recursive, async, generators, methods or bound", async () => {
    const fn = cell(
      1,
      `const even = (n) => n === 0 || odd(n - 1);
       function odd(n) { return n !== 0 && even(n - 1) }
       const tools = { *upTo(n) { for (let i = 0; i < n; i++) yield i }, async ["ne" + "xt"](n) { return n + 1 } };
       const { upTo, next } = tools;
       const holder = { k: 5 };
       holder.add = function (a, b) { return this.k + a + b }.bind(holder, -0.5);
       odd.label = "odd";
       return async (n) => [even(n), [...upTo(n)], await next(n), holder.add(n), odd.label, even.name];`,
    );
    expect(await run(fn, 2)).toEqual([true, [0, 1], 3, 6.5, "odd", "even"]);
  });

  test("stay sloppy if they were", async () => {
    expect(await run(runInThisContext("(function () { return this === globalThis })"))).toBe(true);
  });

  test("of JavaScript and Node are the worker's own", async () => {
    const [{ max }, slice, log, wait] = [Math, Array.prototype.slice, console.log, promisify(setTimeout)];
    expect(await run(Number, "12")).toBe(12);
    expect(await run(() => [max(1, 2), slice.call("ab"), log === console.log])).toEqual([2, ["a", "b"], true]);
    expect(await run(() => [basename("/a/b"), path.posix.join("a", "b"), os.EOL])).toEqual(["b", "a/b", os.EOL]);
    expect(await run((x) => createHash("md5").update(x).digest("hex"), "")).toMatch(/^d41d8cd9/);
    expect(await run(() => process.pid)).not.toBe(process.pid);
    const { env } = process;
    expect(await run(() => env === process.env)).toBe(true);
    expect(await run(() => wait(1, "woke"))).toBe("woke");
  });

  test("of the engine are imported, not copied", async () => {
    const captured = capture(() => formatSite({ cell: 3, line: 2 }), "map");
    expect(Buffer.from(captured.closure.bytes).toString()).toContain("kindling:closure/call-site.js");
    expect(captured.closure.modules).toEqual([]);
    expect(await task([captured])).toEqual(["cell 3, line 2"]);
  });
});

describe("restored code", () => {
  test("has one code key whatever it captured", () => {
    const keyFor = (centers) => capture((i) => centers[i], "map").closure.codeKey;
    expect(keyFor([1])).toBe(keyFor([2, 3]));
    expect(keyFor([1])).not.toBe(capture((i) => i, "map").closure.codeKey);
  });

  test("sees packed doubles and fast objects of one shape from task to task", async () => {
    const probe = (value) => () => {
      const check = new Function(
        "a, b",
        "return [%HasDoubleElements(a.list), %HasHoleyElements(a.list), %HasFastProperties(a), %HaveSameMap(a, b)]",
      );
      globalThis.firstSeen ??= value;
      return check(value, globalThis.firstSeen);
    };
    const wide = (list) => ({ list, ...Object.fromEntries(Array.from({ length: 40 }, (_, i) => [`k${i}`, i])) });
    expect(await run(probe(wide([1, 2])))).toEqual([true, false, true, true]);
    expect(await run(probe(wide([0.5])))).toEqual([true, false, true, true]);
  });
});

describe("refuses at the call", () => {
  test("what cannot be copied, by its path", () => {
    const settings = { inner: { seen: new WeakSet() }, jobs: new Map([["a b", [Promise.resolve()]]]) };
    expect(refusal((x) => settings.inner.seen.has(x))).toBe(
      "map cannot send its argument to the executors: settings.inner.seen is a WeakSet, which cannot be copied. " +
        "Declare it in a %%everywhere cell or create it inside the task, and keep it out of records.",
    );
    expect(refusal(() => Object.keys(settings))).toContain("settings.inner.seen is a WeakSet");
    expect(refusal(() => settings.jobs)).toContain('settings.jobs.get("a b")[0] is a Promise');
    expect(refusal(cell(1, "return () => $cell.settings.inner", { settings }))).toContain(": settings.inner.seen is");
    const [proxy, iterator] = [new Proxy({}, {}), [].values()];
    expect(refusal(() => proxy.x)).toContain("proxy is a Proxy");
    expect(refusal(() => iterator.next())).toContain("iterator is an Array Iterator");
  });

  test("what belongs to the driver", () => {
    const rdd = { id: 1, [Symbol.for("kindling.driverOnly")]: "Join the two RDDs." };
    expect(refusal(() => rdd.id)).toMatch(/rdd exists only on the driver\. Join the two RDDs\.$/);
  });

  test.each(["n = 1", "n++", "n ||= 1", "[n] = [1]", "({ a: n = 1 } = {})", "for (n of []);"])("%s", (statement) => {
    const message = /the function assigns to n,.*accumulator/;
    expect(refusal(cell(1, `let n = 0; return () => { ${statement} }`))).toMatch(message);
    expect(refusal(cell(1, `return () => { ${statement.replace("n", "$cell.n")} }`, { n: 0 }))).toMatch(message);
  });

  test("a variable that two closures share and one assigns", () => {
    let count = 0;
    const counter = { increase: () => ++count, read: () => count };
    expect(refusal(() => [counter.increase(), counter.read()])).toContain("counter.increase assigns to count");
  });

  test("an arrow's outer this, arguments and super", () => {
    const made = cell(
      1,
      "return { k: 1, make() { return [() => this.k, () => arguments[0], () => super.k, () => eval('k')] } }.make()",
    );
    expect(made.map(refusal)).toEqual(
      ["`this`", "`arguments`", "`super`", "eval"].map((word) => expect.stringContaining(word)),
    );
  });

  test("a variable that is not yet initialised, but not one that is undefined", () => {
    const code = `let unset;
      const before = [$cell.refusal(() => late), $cell.refusal(hoisted), $cell.refusal(() => unset)];
      const late = undefined;
      function hoisted() { return late }
      return [...before, $cell.refusal(hoisted), $cell.refusal(() => $cell.missing)];`;
    const unset = (name) => expect.stringContaining(`uses ${name}, which is not defined or not yet initialised`);
    expect(cell(9, code, { refusal })).toEqual([
      unset("late"),
      unset("late"),
      "accepted",
      "accepted",
      unset("missing"),
    ]);
  });

  test("a closure over the limit", () => {
    const table = new Uint8Array(129 * 2 ** 20);
    expect(refusal((i) => table[i])).toMatch(/table .*limit of 128 MiB\. Use sc\.broadcast/);
  });
});

describe("a foreach", () => {
  const state = { list: [1], counts: new Map([["a", 1]]), set: new Set(), bytes: new Uint8Array(1), day: new Date(0) };
  test.each([
    ["state.list", () => state.list.push(1)],
    ["state.counts", () => state.counts.set("a", 2)],
    ["state.set", () => state.set.add(1)],
    ["state.bytes", () => state.bytes.fill(1)],
    ["state.day", () => state.day.setTime(1)],
    ["state", () => Object.assign(state, { added: 1 })],
    ["state", () => delete state.day],
  ])("fails if it changes %s", async (name, fn) => {
    await expect(foreach(fn)).rejects.toThrow(new RegExp(`changed ${name},.*accumulator`));
  });

  test("may read, and may use a global regular expression", async () => {
    const [word, values] = [/\w/g, [Number.NaN]];
    expect(await foreach(() => word.test("ab") && values.length + Object.keys(state).length)).toEqual([6]);
  });
});
