import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { range, startCluster, until } from "./cluster.js";

const { sc, driver, observe, marker, files } = startCluster();

/** Starts a job whose two tasks call `stuck`, and cancels it once both have. */
async function cancelWhile(stuck) {
  const started = marker();
  const job = sc.parallelize([0, 1], 2).foreachPartition(([i]) => {
    process.getBuiltinModule("node:fs").writeFileSync(started + i, "");
    return stuck();
  });
  await until(() => existsSync(`${started}0`) && existsSync(`${started}1`));
  driver.cancelJobs();
  await expect(job).rejects.toThrow(/cancel/i);
}

const stuck = {
  spins: () => {
    for (;;);
  },
  "spins after an await": async () => {
    await new Promise((resolve) => setTimeout(resolve, 1));
    for (;;);
  },
  "spins through awaits": async () => {
    for (;;) await null;
  },
  "spins in a timer": () =>
    new Promise(() => {
      setTimeout(() => {
        for (;;);
      });
    }),
  "spins while it logs": () => {
    for (;;) console.log("again");
  },
  "spins in a regular expression": () => /^(a+)+$/.test(`${"a".repeat(60)}b`),
  "awaits for ever": () => new Promise(() => {}),
  sleeps: () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0),
  "waits for a command": () => process.getBuiltinModule("node:child_process").execSync("sleep 600"),
};

test.each(Object.keys(stuck))("a task that %s is stopped, and the cache is kept", async (how) => {
  const cached = sc.parallelize(range(10), 2).cache();
  await cached.count();
  const seen = await observe(async () => {
    await cancelWhile(stuck[how]);
    return cached.map((x) => x).sum();
  });
  expect([seen.error, seen.value, seen.computed(cached), seen.of("executorLost")]).toEqual([null, 45, [], []]);
  const logged = await observe(() => sc.parallelize([0, 1], 2).foreach((x) => console.log(x)));
  expect(logged.of("taskLogged")).toHaveLength(2);
});

test("a task cancelled while it awaits is given no more records", async () => {
  const [log, gate] = [marker(), marker()];
  const job = sc.parallelize(range(100), 1).foreachPartition(async (records) => {
    const fs = process.getBuiltinModule("node:fs");
    try {
      for (const record of records) {
        fs.appendFileSync(log, `${record} `);
        while (!fs.existsSync(gate)) await new Promise((resolve) => setTimeout(resolve, 5));
      }
    } finally {
      fs.appendFileSync(log, "closed");
    }
  });
  await until(() => existsSync(log));
  driver.cancelJobs();
  await expect(job).rejects.toThrow(/cancel/i);
  writeFileSync(gate, "");
  await until(() => readFileSync(log, "utf8").endsWith("closed"));
  expect(readFileSync(log, "utf8")).toBe("0 closed");
});

test("a task cancelled while it awaits is stopped again if it wakes and spins", async () => {
  const [gate, woken] = [marker(), marker()];
  const cached = sc.parallelize(range(10), 2).cache();
  await cached.count();
  await cancelWhile(async () => {
    const fs = process.getBuiltinModule("node:fs");
    while (!fs.existsSync(gate)) await new Promise((resolve) => setTimeout(resolve, 5));
    fs.appendFileSync(woken, "!");
    for (;;);
  });
  writeFileSync(gate, "");
  await until(() => existsSync(woken) && readFileSync(woken, "utf8") === "!!");
  const seen = await observe(() => cached.sum());
  expect([seen.value, seen.computed(cached)]).toEqual([45, []]);
});

test("a task that nothing can interrupt costs its executor, and later jobs run", async () => {
  const seen = await observe(async () => {
    await cancelWhile(() => process.getBuiltinModule("node:crypto").pbkdf2Sync("", "", 2 ** 31 - 1, 512, "sha512"));
    return sc.parallelize(range(10), 2).sum();
  });
  expect([seen.value, seen.of("executorLost")[0].reason]).toEqual([45, expect.stringContaining("would not stop")]);
});

test("cancelling at any moment leaves executors sound and no file behind", async () => {
  const seen = await observe(async () => {
    for (let i = 0; i < 30; i++) {
      const endless = sc.parallelize(range(2), 2).flatMap(function* () {
        for (let n = 0; ; n++) yield [n, n + 0.5];
      });
      const job = endless.repartition(2).count();
      await new Promise((resolve) => setTimeout(resolve, i * 2));
      driver.cancelJobs();
      await expect(job).rejects.toThrow(/cancel/i);
    }
    return sc.parallelize(range(10), 2).sum();
  });
  expect([seen.error, seen.value, seen.of("executorLost"), files()]).toEqual([null, 45, [], []]);
});
