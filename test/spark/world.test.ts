// A lambda means in a task what it means in the cell, on a standalone cluster.

import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { beforeAll, expect, test } from "vitest";
import { cellsOf, PRELUDE } from "../closure/cells.js";
import { useCluster, useKernel } from "./support.js";

const session = useKernel(useCluster(), { "kindling.typecheck": "off" });
const { run, everywhere, evaluate, inTasks, refusalInTasks } = cellsOf(() => session.kernel);

beforeAll(async () => {
  symlinkSync(fileURLToPath(new URL("../../node_modules", import.meta.url)), join(session.directory, "node_modules"));
  await run(
    `${PRELUDE}; import dayjs from "dayjs"; import Decimal from "decimal.js"; import { TDigest } from "tdigest"`,
  );
});

test("executors get the time zone and the variables that code names, and no others", async () => {
  await run(
    `process.env.TZ = "Asia/Tokyo"; process.env.STAGE = "prod"; process.env.SECRET = "kept"; const key = "STAGE"`,
  );
  expect(await inTasks("[new Date(0).getHours(), process.env.STAGE]")).toEqual([9, "prod"]);
  expect(await evaluate(`agreed(pair.pipe(["sh", "-c", "echo $TZ,$STAGE,$SECRET"]))`)).toBe("Asia/Tokyo,,");
  expect(await refusalInTasks("process.env[key]")).toContain("without naming a variable");
});

test("a package's setting is refused until it runs everywhere", async () => {
  await run(`import customParseFormat from "dayjs/plugin/customParseFormat"; import "dayjs/locale/fr"`);
  const month = `dayjs("03/04/2024", "DD/MM/YYYY").locale("fr").format("MMMM")`;
  expect(await inTasks(month)).toBe("mars");
  await run("dayjs.extend(customParseFormat); 0");
  expect(await refusalInTasks(month)).toContain("`dayjs.extend(customParseFormat)`");
  await everywhere(`dayjs.extend(customParseFormat); const german = new Intl.NumberFormat("de")`);
  expect(await inTasks(`[${month}, german.format(0.5)]`)).toEqual(["avril", "0,5"]);
});

test("instances of packages' classes cross a shuffle and come back", async () => {
  await run(`const digestOf = (n) => { const digest = new TDigest(); digest.push(n); return digest };
    const values = await pair.map((n) => [new Decimal(n), dayjs(n), digestOf(n)]).repartition(1).collect()`);
  const shown =
    "values.map(([decimal, day, digest]) => [decimal.plus(1), day.valueOf(), digest.percentile(0.5)].join())";
  expect((await evaluate(shown)).sort()).toEqual(["1,0,0", "2,1,1"]);
});

test("a local module has the driver's state", async () => {
  writeFileSync(
    join(session.directory, "rates.cjs"),
    `let rate = 1, calls = 0; const folder = __dirname;
     exports.setRate = (r) => { rate = r }; exports.convert = (x) => x * rate;
     exports.counted = (x) => (calls++, folder && process.env.STAGE + x * rate)`,
  );
  await run(`import { setRate, convert, counted } from "./rates.cjs"`);
  expect(await inTasks("counted(1)")).toBe("prod1");
  await run("setRate(10)");
  expect(await inTasks("convert(1)")).toBe(10);
  expect(await refusalInTasks("counted(1)")).toContain("`setRate(10)`");
});
