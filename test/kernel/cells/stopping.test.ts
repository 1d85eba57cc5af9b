// What an interrupt and the panel's Cancel stop, and what they leave alone, in one real kernel.

import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { PANEL_TARGET } from "#kernel/panel.js";
import { type Json, startKernel, type TestComm, type TestKernel } from "../../support/kernel.js";

let kernel: TestKernel;
let panel: TestComm;

const until = <T>(check: () => T) => vi.waitFor(check, { timeout: 50_000, interval: 10 });
const shown = () => panel.received.at(-1) as Json;
const text = async (code: string) => (await kernel.run(code)).text;

beforeAll(async () => {
  kernel = await startKernel({ settings: { "spark.master": "local[2]", "kindling.cache": "manual" } });
  panel = kernel.openComm(PANEL_TARGET);
  await kernel.run(`import { setTimeout as sleep } from "node:timers/promises";
    const one = sc.range(0, 1, 1, 1);
    const endless = one.map(() => { for (;;); });
    let rounds = 0;`);
});
afterAll(() => kernel.shutdown());

/** Starts a cell, and resolves once the panel shows a job that passes `test`. */
async function start(code: string, test = (_job: Json) => true) {
  const seen = panel.received.length;
  const cell = kernel.execute(code);
  const job = await until(() => {
    const job = panel.received.slice(seen).at(-1)?.jobs.findLast(test);
    if (!job) throw new Error("No such job yet");
    return job;
  });
  return { cell, job };
}

const isLoop = (job: Json) => job.note.includes("jobs so far");

async function expectLoopStopped() {
  const cell = await kernel.run(`const before = rounds;
    for (let i = 0; i < 5; i++) await Promise.all([one.count(), sleep(5)]);
    rounds - before`);
  expect(cell.text).toBe("0");
}

describe("the panel's Cancel", () => {
  test.for([
    ["a loop of short jobs", "for (;;) await one.count(), rounds++"],
    ["a loop that catches", "for (;;) try { await one.count(); rounds++ } catch {}"],
    ["a loop that is between jobs", "await one.count(); await one.count(); for (;;) await sleep(1), rounds++"],
    [
      "a loop that no cell's await guards, as a library's",
      "const again = (): Promise<void> => one.count().then(() => sleep(1)).then(() => (rounds++, again())); await again()",
    ],
  ])("stops %s, by a job that is long over", async ([, code]) => {
    const { cell, job } = await start(code, isLoop);
    const queued = kernel.execute("1");
    panel.send({ type: "cancel", job: job.id - 1 });
    expect((await cell).error?.message).toContain("cancelled from the side panel");
    expect((await queued).status).toBe("aborted");
    await expectLoopStopped();
  });

  test("stops an earlier cell's background loop, and not the cell that is running", async () => {
    const { job } = await start(
      "void (async () => { for (;;) try { await one.count(); rounds++ } catch {} })()",
      isLoop,
    );
    const { cell } = await start("await endless.count()", ({ label }) => label.startsWith("endless"));
    panel.send({ type: "cancel", job: job.id });
    await until(() => expect(shown().jobs).toMatchObject([{ label: "endless → count" }]));
    await kernel.interrupt();
    expect((await cell).error?.message).toContain("was interrupted");
    await expectLoopStopped();
  });
});

describe("an interrupt", () => {
  test("leaves an earlier cell's jobs running, and stops them when the kernel is idle", async () => {
    // The second job starts during the next cell, after a wait that no cell's await guards.
    await kernel.run(`let release = () => {};
      const background = new Promise<void>((resolve) => { release = resolve })
        .then(() => sleep(1))
        .then(() => endless.first())
        .catch((error) => error.name);`);
    const { cell } = await start("release(); await one.count(); await new Promise(() => {})", ({ label }) =>
      label.endsWith("first"),
    );
    await kernel.interrupt();
    expect((await cell).error?.name).toBe("Interrupted");
    expect(await text(`sc.status().jobs.filter(({ state }) => state === "running").length`)).toBe("1");

    await kernel.interrupt();
    expect(await text("await background")).toBe("'JobCancelled'");
  });

  test("when idle, rejects a background loop for the cell that awaits it, and says so in its own", async () => {
    const { cell } = await start("const loop = (async () => { for (;;) await one.count(), rounds++ })()", isLoop);
    const first = await cell;
    await kernel.interrupt();
    await until(() => expect(first.stderr).toContain("background work was stopped"));
    expect((await kernel.execute("await loop")).error?.name).toBe("JobCancelled");
  });

  test("does not keep a handler that belongs to no cell from running jobs", async () => {
    await kernel.run(`const handled = new Promise((resolve) => process.once("SIGUSR2", () => resolve(one.count())))`);
    const { cell } = await start("await endless.count()");
    await kernel.interrupt();
    await cell;
    process.kill(kernel.pid, "SIGUSR2");
    expect(await text("await handled")).toBe("1");
  });

  test.for([
    ["a loop", "for (;;) try { prompt('Again?') } catch { console.log('retry') }"],
    ["a loop that waits", "for (;;) try { prompt('Again?') } catch { console.log('retry'); await sleep(1) }"],
    [
      "a chain of promises",
      "const ask = (): Promise<string> => Promise.resolve('Again?').then(prompt).catch(() => (console.log('retry'), ask())); await ask()",
    ],
  ])("ends a prompt that %s asks again", async ([, code]) => {
    const asked = kernel.client.next("stdin", () => true);
    const cell = kernel.execute(code, { allow_stdin: true });
    await asked;
    await kernel.interrupt();
    expect([(await cell).error?.name, (await cell).stdout]).toEqual(["Interrupted", "retry\n"]);
    expect(await text("await one.count()")).toBe("1");
  });
});

test("Tab and Shift+Tab are answered while a job runs, and the cell's names are still kept", async () => {
  const { cell } = await start("const early = { depth: 1 }; await endless.count()");
  expect((await kernel.complete("one.countBy")).matches).toContain("countByValue");
  expect((await kernel.inspect("one.cache")).data["text/plain"]).toContain("cache()");
  await kernel.interrupt();
  await cell;
  expect((await kernel.complete("early.")).matches).toEqual(["depth"]);
});

test("a background job's progress and logs stay out of a later cell", async () => {
  const first = await kernel.run(`let go = () => {};
    const logged = new Promise<void>((resolve) => { go = resolve })
      .then(() => one.foreach(() => { console.log("mine"); for (const end = Date.now() + 600; Date.now() < end; ); }))`);
  expect((await kernel.run("go(); await logged")).outputs).toEqual([]);
  expect(first.stdout).toContain("mine");
});

test.for(["console.log", "console.error", "console.dir", "console.table", "log"])(
  "%s does not keep an RDD's cache",
  async (print) => {
    await kernel.run(`import { log } from "node:console";
      const printed = sc.range(0, 3).cache(); await printed.count(); ${print}([printed])`);
    await kernel.run("const printed = null");
    expect(await text("await sc.getRDDStorageInfo()")).toBe("[]");
  },
);

test("a task may use the console's methods under other names", async () => {
  expect((await kernel.run("const say = console.log; await one.foreach((n) => say('n', n))")).stdout).toContain("n 0");
});

test("a traceback quotes the right line after a request that is not counted", async () => {
  const { count } = await kernel.run("function fail() { throw new Error('mine') }");
  await kernel.execute("function hidden() { throw new Error('theirs') }", {
    silent: true,
    user_expressions: { a: "1" },
  });
  await kernel.execute("'not this line'", { store_history: false });
  expect((await kernel.execute("fail()")).error?.traceback).toContain(`(cell ${count}, line 1)\n      function fail()`);
  expect((await kernel.execute("hidden()")).error?.traceback).toMatch(
    /hidden \(cell 0, line 1\)\n +at cell \d+, line 1\n +hidden\(\)$/,
  );
});
