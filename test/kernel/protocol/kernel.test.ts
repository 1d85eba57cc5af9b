import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { Dealer, Request } from "zeromq";
import { OUTPUT_LIMITS } from "#kernel/protocol/cell-output.js";
import { addressOf } from "#kernel/protocol/connection.js";
import { Wire } from "#kernel/protocol/wire.js";
import { startKernel, type TestKernel } from "../../support/kernel.js";

let kernel: TestKernel;
beforeAll(async () => {
  kernel = await startKernel({ settings: { "spark.master": "local[1]", "kindling.typecheck": "off" } });
  await kernel.run("let kept = 41");
});
afterAll(() => kernel.shutdown());

/** Starts a cell that prints "started", and resolves once it has. */
async function started(code: string) {
  const printed = kernel.printed("started");
  const cell = kernel.execute(code);
  await printed;
  return { cell };
}

describe("execute", () => {
  it("publishes in order between busy and idle", async () => {
    const { messages } = await kernel.run('console.log("a"); console.error("b"); 1');
    expect(messages.map(({ header, content }) => content.execution_state ?? content.name ?? header.msg_type)).toEqual([
      "busy",
      "execute_input",
      "stdout",
      "stderr",
      "execute_result",
      "idle",
    ]);
  });

  it("aborts the cells queued behind a failure, and runs the next one sent", async () => {
    const cells = await Promise.all(
      ["throw new RangeError('no')", "kept = 0", "kept = 0"].map((c) => kernel.execute(c)),
    );
    expect(cells.map((cell) => cell.status)).toEqual(["error", "aborted", "aborted"]);
    expect(cells[0].outputs).toMatchObject([{ output_type: "error", ename: "RangeError", evalue: "no" }]);
    const next = await kernel.run("kept");
    expect([next.text, next.count]).toEqual(["41", cells[0].count + 1]);
  });

  it("carries on behind a failure without stop_on_error", async () => {
    const cells = await Promise.all([kernel.execute("throw 1", { stop_on_error: false }), kernel.execute("2")]);
    expect(cells.map((cell) => cell.status)).toEqual(["error", "ok"]);
  });

  it("shows nothing and counts nothing for a silent request, and evaluates its expressions", async () => {
    const { count } = await kernel.run("0");
    const user_expressions = { sum: "kept + 1", broken: "JSON.parse('{')" };
    const silent = await kernel.execute("console.log(1); 2", { silent: true, user_expressions });
    expect([silent.outputs, silent.count]).toEqual([[], count]);
    expect(silent.reply.user_expressions).toMatchObject({
      sum: { status: "ok", data: { "text/plain": expect.stringContaining("42") } },
      broken: { status: "error", ename: "SyntaxError" },
    });
  });

  it("gives a timer's output to the cell that set it", async () => {
    const first = await kernel.run(`let go = false;
      const timer = setInterval(() => { if (go) { clearInterval(timer); console.log("late") } }, 5)`);
    await kernel.run("go = true");
    await vi.waitFor(() => expect(first.stdout).toBe("late\n"), 10_000);
  });

  it("counts the cursor in code points", async () => {
    const reply = await kernel.complete('"😀😀"; kep');
    expect(reply).toMatchObject({ matches: expect.arrayContaining(["kept"]), cursor_start: 6, cursor_end: 9 });
  });
});

describe("output", () => {
  it("joins many writes into few messages, and loses none", async () => {
    const { stdout, messages } = await kernel.run("for (let i = 0; i < 5000; i++) console.log(String(i))");
    expect(stdout).toBe(Array.from({ length: 5000 }, (_, i) => `${i}\n`).join(""));
    expect(messages.length).toBeLessThan(1000);
  });

  it("stops at the limit on text, says so once, and still gives the value", async () => {
    const cell = await kernel.run('for (let i = 0; i < 12; i++) console.log("x".repeat(1e6)); 7');
    expect(cell.stdout.length).toBe(OUTPUT_LIMITS.textCharacters);
    expect(cell.stderr.match(/at most 8,000,000 characters/g)).toHaveLength(1);
    expect(cell.text).toBe("7");
  });

  it("stops at the limit on outputs", async () => {
    const cell = await kernel.run('for (let i = 0; i < 10_050; i++) display.text("x")');
    expect(cell.displays).toHaveLength(OUTPUT_LIMITS.outputs);
    expect(cell.stderr).toContain("at most 10,000 outputs");
  });
});

describe("stdin", () => {
  it("asks the front end", async () => {
    const asked = kernel.answer("Ada");
    const cell = await kernel.execute('console.log(prompt("Name?"))', { allow_stdin: true });
    expect(await asked).toMatchObject({ prompt: expect.stringContaining("Name?"), password: false });
    expect(cell.stdout).toBe("Ada\n");
  });

  it("fails where the front end takes no input", async () => {
    expect((await kernel.execute('prompt("Name?")')).error?.message).toContain("front end");
  });

  it("is interrupted, and a late answer does not reach the next prompt", async () => {
    const asked = kernel.client.next("stdin", () => true);
    const cell = kernel.execute('prompt("Name?")', { allow_stdin: true });
    await asked;
    await kernel.interrupt();
    kernel.client.send("stdin", "input_reply", { value: "late" });
    expect((await cell).status).toBe("error");
    void kernel.answer("fresh");
    expect((await kernel.execute('console.log(prompt("Name?"))', { allow_stdin: true })).stdout).toBe("fresh\n");
  });
});

describe("interrupt", () => {
  it.each([
    ["waits", "await new Promise(() => {})"],
    ["spins", "while (true) {}"],
    ["spins after an await", "await new Promise((done) => setTimeout(done, 1)); while (true) {}"],
    ["spins through promises", "while (true) await null"],
    ["prints without end", 'while (true) console.log("more")'],
  ])("stops a cell that %s, and keeps variables", async (_, code) => {
    const { cell } = await started(`console.log("started"); ${code}`);
    const queued = kernel.execute("kept = 0");
    await kernel.interrupt();
    expect([(await cell).status, (await queued).status]).toEqual(["error", "aborted"]);
    expect((await kernel.run("kept")).text).toBe("41");
  });

  it("stops a timer that spins between cells", async () => {
    const printed = kernel.printed("started");
    const cell = kernel.execute('setTimeout(() => { console.log("started"); while (true) {} }, 100); 0');
    await printed;
    await kernel.interrupt();
    await cell;
    expect((await kernel.run("await new Promise((done) => setTimeout(done, 1)); kept")).text).toBe("41");
  });

  it("leaves the next cell alone when nothing is running", async () => {
    await kernel.interrupt();
    expect((await kernel.run("for (const end = Date.now() + 900; Date.now() < end; ); kept")).text).toBe("41");
  });

  it("takes a raw SIGINT as an interrupt", async () => {
    const { cell } = await started('console.log("started"); await new Promise(() => {})');
    process.kill(-kernel.pid, "SIGINT");
    expect((await cell).status).toBe("error");
    expect(await kernel.run("sc.parallelize([1, 2, 3]).count()")).toMatchObject({ text: "3" });
  });
});

describe("while a cell runs", () => {
  it("answers the heartbeat and kernel_info, and stays busy", async () => {
    const { cell } = await started('console.log("started"); while (true) {}');
    const heart = new Request({ linger: 0 });
    heart.connect(addressOf(kernel.client.connection, "hb"));
    await heart.send("ping");
    expect(String(await heart.receive())).toBe("ping");
    heart.close();
    const busyAgain = kernel.client.next("iopub", ({ parent, content }) => {
      return parent.msg_type === "execute_request" && content.execution_state === "busy";
    });
    expect(await kernel.request("kernel_info_request")).toMatchObject({ implementation: "kindling" });
    await busyAgain;
    await kernel.interrupt();
    await cell;
  });

  it("serves comms ahead of the queue", async () => {
    const { cell } = await started('console.log("started"); await new Promise(() => {})');
    const queued = kernel.execute("1");
    const comm = kernel.openComm("no such target");
    await vi.waitFor(() => expect(comm.closed).toBe(true), 10_000);
    expect(await kernel.request("comm_info_request")).toEqual({ status: "ok", comms: {} });
    await kernel.interrupt();
    await Promise.all([cell, queued]);
  });
});

describe("bad messages", () => {
  /** Sends the messages, then a good one, and gives the types of the replies up to that one's. */
  async function repliesTo(channel: "shell" | "control", build: (wire: Wire) => (string | Uint8Array)[][]) {
    const wire = new Wire(kernel.client.connection);
    const socket = new Dealer({ linger: 0 });
    socket.connect(addressOf(kernel.client.connection, channel));
    const last = wire.header("is_complete_request");
    for (const frames of [...build(wire), wire.encode([], last, {}, '{"code":"1"}')]) await socket.send(frames);
    const types: string[] = [];
    for await (const frames of socket) {
      const { header, parent } = wire.decode(frames);
      if (parent.msg_id === last.msg_id) break;
      types.push(header.msg_type);
    }
    socket.close();
    return types;
  }

  it("drops those that are unsigned, wrongly signed or replayed", async () => {
    await kernel.run("let runs = 0");
    const types = await repliesTo("shell", (wire) => {
      const execute = (by: Wire) => by.encode([], by.header("execute_request"), {}, '{"code":"runs++"}');
      const good = execute(wire);
      return [execute(wire).with(1, ""), execute(new Wire({ ...kernel.client.connection, key: "other" })), good, good];
    });
    expect(types).toEqual(["execute_reply"]);
    expect((await kernel.run("runs")).text).toBe("1");
  });

  it.each(["shell", "control"] as const)("drops noise on %s", async (channel) => {
    const noise = fc.array(fc.oneof(fc.uint8Array(), fc.constant("<IDS|MSG>"), fc.json()), { minLength: 1 });
    expect(await repliesTo(channel, () => fc.sample(noise, { seed: 2, numRuns: 300 }))).toEqual([]);
  });

  it("survives signed messages with any content", async () => {
    const type = fc.constantFrom(
      ...["execute", "complete", "inspect", "history", "comm_info", "unknown"].map((name) => `${name}_request`),
      ...["comm_open", "comm_msg", "comm_close", "input_reply", "constructor"],
    );
    const field = fc.constantFrom("cursor_pos", "comm_id", "target_name", "data", "hist_access_type", "n", "pattern");
    const fields = fc.dictionary(field, fc.oneof(fc.string(), fc.integer(), fc.jsonValue({ maxDepth: 1 })));
    const content = fc.oneof(
      fc.json(),
      fc.string(),
      fields.map((value) => JSON.stringify({ ...value, code: 5 })),
    );
    const samples = fc.sample(fc.tuple(type, content), { seed: 3, numRuns: 2000 });
    const types = await repliesTo("shell", (wire) =>
      samples.map(([t, json]) => wire.encode([], wire.header(t), {}, json)),
    );
    expect(new Set(types)).toEqual(new Set(["history_reply", "comm_info_reply"]));
    expect((await kernel.run("kept")).text).toBe("41");
  });
});
